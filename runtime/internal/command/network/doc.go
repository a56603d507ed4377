// Package network is all that a confined command finds of a network: a loopback
// that it shares with its conversation, and a way to the broker that is its own.
// It is empty on systems other than Linux.
//
// The network namespace has no route out, and that alone is the boundary. The
// host is told of each connect(2), and leads those that are meant for elsewhere
// to the proxy of the command that made them. So a program need not know of the
// proxy, and holds no token that another could use.
package network
