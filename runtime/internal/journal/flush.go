package journal

import (
	"cmp"
	"os"

	"golang.org/x/sync/errgroup"
)

// maxFlushes is how many new files wait for the disk at once. It serves many
// in little more time than one.
const maxFlushes = 64

// flusher takes the new files of r, and closes them once they are on the disk.
type flusher struct {
	r     *record
	group errgroup.Group
	// samples holds one open file of each file system that is flushed as a whole.
	samples map[uint64]*os.File
}

func newFlusher(r *record) *flusher {
	f := &flusher{r: r, samples: map[uint64]*os.File{}}
	f.group.SetLimit(maxFlushes)
	return f
}

func (f *flusher) add(p name, made *os.File) error {
	// Flushing it all also waits for other programs' writes, so it pays only for many.
	if device, ok := flushableDevice(made); ok && len(f.r.Steps) > 8*maxFlushes {
		if f.samples[device] != nil {
			return made.Close()
		}
		f.samples[device] = made
		return nil
	}
	f.group.Go(func() error { return f.r.blame(p, cmp.Or(made.Sync(), made.Close())) })
	return nil
}

func (f *flusher) wait() error {
	for _, sample := range f.samples {
		f.group.Go(func() error { return cmp.Or(flushDevice(sample), sample.Close()) })
	}
	return f.group.Wait()
}
