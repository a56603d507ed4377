// Package keeper starts sandboxes from inside a user namespace, where an
// ordinary user may mount overlays and make network namespaces. It is empty on
// systems other than Linux.
//
// The keeper is this program started again. It stays outside every sandbox,
// decides no right, and ends with the host, after removing its folder.
package keeper
