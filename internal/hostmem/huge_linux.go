package hostmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

func preferHugePages[T any](table []T) {
	if size := len(table) * int(unsafe.Sizeof(table[0])); size >= 2*hugePage {
		// It is only advice, which a kernel may well refuse.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), unix.MADV_HUGEPAGE)
	}
}
