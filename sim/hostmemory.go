package sim

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// HostMemory estimates the bytes of real memory that a run needs.
func HostMemory(t *trace.Summary, limit object.Bytes) int64 {
	objects := unfreedGuess(t, limit)
	perObject, perSlot := int64(56), int64(8)
	if t.Finalizes || usesTimely(t) { // the witness's nodes and links
		perObject, perSlot = perObject+48, perSlot+16
	}
	if t.Pragmas&object.Local != 0 {
		perObject += 16
	}
	return 4<<20 + objects*perObject + slotsGuess(t, objects)*perSlot
}
