//go:build !linux

package hostmem

func preferHugePages[T any]([]T) {}
