package worker

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"
)

// The records of poll_oneoff.
const (
	subscriptionSize, eventSize = 48, 32

	onClock, onRead, onWrite      = 0, 1, 2
	realtimeClock, monotonicClock = 0, 1
	absoluteTime                  = 1
)

var started = time.Now()

// monotonic is the guest's monotonic clock, in nanoseconds.
func monotonic() int64 { return int64(time.Since(started)) }

// poll is poll_oneoff. An open descriptor is always ready, and using it then blocks.
func (s *system) poll(_ context.Context, stack []uint64) {
	count := uint64(uint32(stack[2]))
	subscriptions, inOK := s.span(stack[0], min(count*subscriptionSize, math.MaxUint32))
	events, outOK := s.span(stack[1], min(count*eventSize, math.MaxUint32))
	result, resultOK := s.span(stack[3], 4)
	switch {
	case count == 0:
		stack[0] = errnoInvalid
	case !inOK || !outOK || !resultOK || uint64(len(subscriptions)) != count*subscriptionSize:
		s.host.fault("poll_oneoff")
		stack[0] = errnoFault
	default:
		stack[0] = s.awaitEvents(subscriptions, events, result)
	}
}

func (s *system) awaitEvents(subscriptions, events, result []byte) (errno uint64) {
	now, soonest := time.Now(), time.Duration(math.MaxInt64)
	for subscription := range slices.Chunk(subscriptions, subscriptionSize) {
		wait, valid := waitFor(subscription, now)
		if !valid {
			return errnoInvalid
		}
		soonest = min(soonest, wait)
	}
	time.Sleep(soonest)

	le, count := binary.LittleEndian, 0
	for subscription := range slices.Chunk(subscriptions, subscriptionSize) {
		if wait, _ := waitFor(subscription, now); wait > soonest {
			continue
		}
		var event [eventSize]byte
		copy(event[:8], subscription)
		event[10] = subscription[8]
		if subscription[8] != onClock && s.descriptor(uint64(le.Uint32(subscription[16:]))) == nil {
			le.PutUint16(event[8:], errnoBadDescriptor)
		}
		copy(events[count*eventSize:], event[:])
		count++
	}
	le.PutUint32(result, uint32(count))
	return 0
}

// waitFor says how long after now a subscription is due.
func waitFor(subscription []byte, now time.Time) (wait time.Duration, valid bool) {
	if kind := subscription[8]; kind != onClock {
		return 0, kind == onRead || kind == onWrite
	}
	le := binary.LittleEndian
	clock, flags := le.Uint32(subscription[16:]), le.Uint16(subscription[40:])
	timeout := time.Duration(min(le.Uint64(subscription[24:]), math.MaxInt64))
	switch {
	case flags == 0:
		return timeout, true
	case flags == absoluteTime && clock == realtimeClock:
		return max(0, timeout-time.Duration(now.UnixNano())), true
	case flags == absoluteTime && clock == monotonicClock:
		return max(0, timeout-now.Sub(started)), true
	}
	return 0, false
}
