package hotspot

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Own is what a JVM keeps in the heap beside the program's objects. It takes room, and lengthens each cycle and full collection.
type Own struct {
	Objects int64
	Bytes   object.Bytes
}

// OwnIn returns 20,000 objects in 1 MiB, or less in a heap that is too small for a JVM. A workload that came from a JVM has them already.
func OwnIn(env *collectors.Env) Own {
	const objects, least = 20_000, 16 * object.MiB
	if env.FromJVM {
		return Own{}
	}
	size := min(env.Heap.Limit(), least)
	return Own{int64(objects * size / least), size / (least / object.MiB) &^ 7}
}

// Claim takes their room from the heap, for good.
func (o Own) Claim(h *heap.Heap) {
	if o.Bytes > 0 {
		heap.NewZone(h, "jvm", min(o.Bytes, h.Uncommitted())).Claim()
	}
}
