// Package overlay works on the layers of one overlay mount: it writes the masks,
// reads a command's changes from the upper layer, and keeps a running command's
// view up to date. It decides no right, and is empty on systems other than Linux.
//
// From the top, the layers are: the command's own writes; the masks; the draft;
// the host's folder. Paths are absolute host paths.
package overlay
