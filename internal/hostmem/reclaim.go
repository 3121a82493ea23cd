package hostmem

import (
	"runtime"
	"runtime/metrics"
)

// Reclaim follows work that may have left large tables behind, which Go would let pile up to twice those in use.
// It leaves a small heap alone: Go clears all of a table that starts in reused memory, even the pages that are only reserved.
func Reclaim() {
	const large = 64 << 20
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() >= large {
		runtime.GC()
	}
}
