package regional

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A region is one zone of the heap. It commits memory only while it has a role.
type region struct {
	*heap.Bump
	// incoming holds the slots of other old objects that refer into it, while it is old.
	incoming []heap.Slot
	// tidyAt is the length at which incoming is next rid of stale entries.
	tidyAt  int
	leaving bool
}

// A role is a list of regions, of which the last is being filled.
type role struct {
	name       string
	generation heap.Generation
	regions    []*region
	closed     bool // the last takes no more
}

func (r *role) bytes() (n object.Bytes) {
	for _, g := range r.regions {
		n += g.Top()
	}
	return n
}

// regions hands out the heap's regions.
type regions struct {
	heap *heap.Heap
	size object.Bytes
	free []*region
	// bySpace finds a region from an object's space. It is nil for other spaces.
	bySpace heap.Table[*region]
}

func (p *regions) of(r heap.Ref) *region { return *p.bySpace.At(uint32(p.heap.Object(r).Space)) }

// fill places an object in the role's last region.
func (r *role) fill(ref heap.Ref) bool {
	return len(r.regions) > 0 && !r.closed && r.regions[len(r.regions)-1].Place(ref)
}

// place places an object in the role's last region, or in a new one.
func (p *regions) place(ref heap.Ref, to *role) bool {
	if to.fill(ref) {
		return true
	}
	if p.heap.Uncommitted() < p.size {
		return false
	}
	if len(p.free) == 0 {
		g := &region{Bump: heap.NewZone(p.heap, "regions", p.size)}
		*p.bySpace.At(uint32(g.ID)), p.free = g, append(p.free, g)
	}
	g := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	g.Claim()
	to.adopt(g)
	to.closed = false
	return g.Place(ref)
}

func (r *role) adopt(g *region) {
	g.Name = r.name
	g.SetGeneration(r.generation)
	r.regions = append(r.regions, g)
}

// remove takes regions out of the role.
func (r *role) remove(some []*region) {
	if len(some) == 0 {
		return
	}
	for _, g := range some {
		g.leaving = true
	}
	r.closed = r.closed || r.regions[len(r.regions)-1].leaving
	r.regions = slices.DeleteFunc(r.regions, func(g *region) (leaves bool) {
		leaves, g.leaving = g.leaving, false
		return leaves
	})
}

func (p *regions) release(g *region) {
	g.Uncommit(g.Committed)
	g.Name, g.incoming, g.tidyAt = "free", g.incoming[:0], 0
	p.free = append(p.free, g)
}

// releaseEmpty frees the role's regions that hold nothing.
func (p *regions) releaseEmpty(r *role) {
	r.regions = slices.DeleteFunc(r.regions, func(g *region) bool {
		if g.Top() == 0 {
			p.release(g)
		}
		return g.Top() == 0
	})
}
