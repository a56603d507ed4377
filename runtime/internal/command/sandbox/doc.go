// Package sandbox turns a command's file rights into a bubblewrap sandbox. It is
// empty on systems other than Linux.
//
// Rights are globs and the kernel knows only files, so the granted folders are
// walked before each command. A [Staged] sandbox shows them through overlays, on
// which what is denied is missing and what is written stays apart. Where the
// kernel refuses that, a [Direct] one mounts the folders themselves, and mounts
// over each thing in them that has fewer rights.
package sandbox
