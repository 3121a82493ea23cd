package sim

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// HostMemory estimates the bytes of real memory that a run needs.
func HostMemory(t *trace.Summary, limit object.Bytes) int64 {
	objects := unfreedGuess(t, limit)
	perObject, perSlot := int64(64), int64(8)
	if t.Finalizes || usesTimely(t) {
		perObject, perSlot = perObject+64, perSlot+24
	}
	return 4<<20 + objects*perObject + slotsGuess(t, objects)*perSlot
}
