//go:build unix

package config

import "syscall"

func belongsTo(link string, user int) bool {
	var stat syscall.Stat_t
	return syscall.Lstat(link, &stat) == nil && int(stat.Uid) == user
}
