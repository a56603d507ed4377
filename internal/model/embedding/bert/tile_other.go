//go:build !amd64 && !arm64

package bert

var tile = plainTile
