package sim

import (
	"fmt"
	"math/bits"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/trace"
)

// An origin says which object of the trace a Ref is.
type origin struct {
	number int64 // counts births from 1
	site   uint32
}

// origins holds those by Ref. Most runs need them only to word a failure, and so keep none.
type origins struct {
	kept bool
	// missed says that a message would have named an object.
	missed   bool
	table    hostmem.Numbers
	siteBits int
}

func keepOrigins(t *trace.Trace, refs int) origins {
	siteBits := bits.Len(uint(len(t.Sites)))
	return origins{kept: true, siteBits: siteBits, table: hostmem.MakeNumbers(refs, siteBits+bits.Len64(uint64(t.AllocatedObjects)))}
}

func (o *origins) set(r heap.Ref, to origin) {
	o.table.Set(uint32(r), uint64(to.number)<<o.siteBits|uint64(to.site))
}

func (o *origins) of(r heap.Ref) origin {
	entry := o.table.Get(uint32(r))
	return origin{int64(entry >> o.siteBits), uint32(entry & (1<<o.siteBits - 1))}
}

func (o *oracle) describe(r heap.Ref) string {
	if !o.origins.kept {
		o.origins.missed = true
		return "an object"
	}
	h := o.history(r)
	return fmt.Sprintf("object %d (class %s)", h.Object, h.Class)
}
