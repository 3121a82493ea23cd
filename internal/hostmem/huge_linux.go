package hostmem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// A virtual machine may give idle memory back to its host, and huge pages come from that once
// the recently freed ones run out. Larger tables were measured to lose more by it than they gain.
const smallest, largest = 4 << 20, 64 << 20

func preferHugePages[T any](table []T) {
	if size := len(table) * int(unsafe.Sizeof(table[0])); smallest <= size && size <= largest {
		// It is only advice, which a kernel may well refuse.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), unix.MADV_HUGEPAGE)
	}
}
