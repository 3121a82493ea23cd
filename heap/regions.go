package heap

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// Regions cuts the heap into zones of one size, which take roles as they are needed.
type Regions struct {
	heap *Heap
	Size object.Bytes
	// Cards knows where old objects refer into the regions that may be evacuated.
	Cards *RegionCards
	// all holds the regions by address; one that has never had a role is nil. taken says which are not free.
	all   []*Region
	taken []bool
	// No region below lowest, or from highest up, is free.
	lowest, highest int
	base            Address
	committed       object.Bytes
	// bySpace finds a region from an object's space. It is nil for other spaces.
	bySpace Table[*Region]
}

// A Region is one zone. It commits memory only while it has a role.
type Region struct {
	*Bump
	// Survived is a collector's count of the bytes that it has copied out of the region.
	Survived object.Bytes
	index    int
	leaving  bool
	// humongous says that it holds one object, which may run on through the regions above.
	humongous bool
	cards     []cardState
	// tracked says that it has a remembered set, although it is old.
	tracked  bool
	incoming cardSet
}

// A Role is a list of regions, of which the last is being filled. Generation 0 is young.
type Role struct {
	Name       string
	Generation Generation
	Regions    []*Region
	// Closed says that the last region takes no more.
	Closed bool
}

// Bytes returns how far the role's regions are filled.
func (r *Role) Bytes() (n object.Bytes) {
	for _, g := range r.Regions {
		n += g.Top()
	}
	return n
}

// Fill places an object in the role's last region.
func (r *Role) Fill(ref Ref) bool {
	return len(r.Regions) > 0 && !r.Closed && r.Regions[len(r.Regions)-1].Place(ref)
}

// Adopt gives regions this role.
func (r *Role) Adopt(regions ...*Region) {
	for _, g := range regions {
		g.Name = r.Name
		g.SetGeneration(r.Generation)
	}
	r.Regions = append(r.Regions, regions...)
}

// AdoptClosed is Adopt for regions that take no more objects.
func (r *Role) AdoptClosed(regions ...*Region) {
	last := len(r.Regions) - 1
	r.Adopt(regions...)
	if end := len(r.Regions) - 1; last >= 0 {
		r.Regions[last], r.Regions[end] = r.Regions[end], r.Regions[last]
	} else {
		r.Closed = true
	}
}

// Remove takes regions out of the role.
func (r *Role) Remove(regions []*Region) {
	if len(regions) == 0 {
		return
	}
	for _, g := range regions {
		g.leaving = true
	}
	r.Closed = r.Closed || r.Regions[len(r.Regions)-1].leaving
	r.Regions = slices.DeleteFunc(r.Regions, func(g *Region) (leaves bool) {
		leaves, g.leaving = g.leaving, false
		return leaves
	})
}

// NewRegions installs the barrier.
func NewRegions(h *Heap, size object.Bytes) *Regions {
	n := int(h.limit / size)
	p := &Regions{heap: h, Size: size, all: make([]*Region, n), taken: make([]bool, n), highest: n, base: h.nextBase}
	h.nextBase += Address(Unbounded)
	p.Cards = newRegionCards(p)
	return p
}

// Of returns the region that holds an object, or nil if it is null or immortal.
func (p *Regions) Of(r Ref) *Region { return *p.bySpace.At(uint32(p.heap.objects[r].Space)) }

// Committed returns the memory of all regions that have a role.
func (p *Regions) Committed() object.Bytes { return p.committed }

// Place places an object in the role's last region, or in a new one.
func (p *Regions) Place(ref Ref, to *Role) bool {
	if to.Fill(ref) {
		return true
	}
	if p.heap.Uncommitted() < p.Size {
		return false
	}
	// As in G1, young regions come from the top, which leaves long free runs between them and the old.
	i := p.lowest
	if to.Generation == 0 {
		i = p.highest - 1
	}
	to.Adopt(p.take(i, 1))
	to.Closed = false
	return to.Fill(ref)
}

// PlaceHumongous gives an object the lowest run of free regions that holds it.
func (p *Regions) PlaceHumongous(ref Ref, to *Role) bool {
	n := (p.heap.Footprint(&p.heap.objects[ref]) + p.Size - 1) / p.Size
	if p.heap.Uncommitted() < n*p.Size {
		return false
	}
	for first, i := p.lowest, p.lowest; i < p.highest; i++ {
		if p.taken[i] {
			first = i + 1
		} else if i+1-first == int(n) {
			g := p.take(first, int(n))
			// One without slots can be freed as soon as nothing refers to it.
			g.humongous, g.tracked = true, p.heap.objects[ref].slots() == 0
			to.Adopt(g)
			return g.Place(ref)
		}
	}
	return false
}

// take commits n free regions as one.
func (p *Regions) take(first, n int) *Region {
	g := p.all[first]
	if g == nil {
		g = &Region{Bump: NewZone(p.heap, "regions", 0), index: first}
		g.Base = p.base + Address(first)*Address(p.Size)
		p.all[first], *p.bySpace.At(uint32(g.ID)) = g, g
	}
	g.capacity, g.humongous, g.Survived = object.Bytes(n)*p.Size, false, 0
	g.Claim()
	p.committed += g.Committed
	p.setTaken(g, true)
	return g
}

func (p *Regions) setTaken(g *Region, taken bool) {
	end := g.index + int(g.capacity/p.Size)
	for i := g.index; i < end; i++ {
		p.taken[i] = taken
	}
	if !taken {
		p.lowest, p.highest = min(p.lowest, g.index), max(p.highest, end)
	}
	for p.lowest < len(p.taken) && p.taken[p.lowest] {
		p.lowest++
	}
	for p.highest > 0 && p.taken[p.highest-1] {
		p.highest--
	}
}

// Release frees an empty region that has no role.
func (p *Regions) Release(g *Region) {
	p.committed -= g.Committed
	g.Uncommit(g.Committed)
	g.Name = "free"
	g.Untrack()
	p.setTaken(g, false)
}

// ReleaseEmpty frees the role's regions that hold nothing.
func (p *Regions) ReleaseEmpty(r *Role) {
	r.Regions = slices.DeleteFunc(r.Regions, func(g *Region) bool {
		if g.Top() == 0 {
			p.Release(g)
		}
		return g.Top() == 0
	})
}

// Compact slides the marked objects of a role that has all but the humongous regions into the lowest that it can.
func (p *Regions) Compact(all *Role) {
	// Free regions take part, so that all the free memory ends up together.
	for n := len(all.Regions); n > 0 && p.heap.Uncommitted() >= p.Size; n-- {
		all.Adopt(p.take(p.lowest, 1))
	}
	slices.SortFunc(all.Regions, func(a, b *Region) int { return cmp.Compare(a.index, b.index) })
	h, zones := p.heap, make([]*Bump, len(all.Regions))
	for i, g := range all.Regions {
		zones[i] = g.Bump
	}
	into := zones
	h.Compact(zones, func(r Ref) bool {
		for !into[0].Place(r) {
			into = into[1:]
		}
		return true
	})
	all.Closed = false
	p.ReleaseEmpty(all)
	p.Cards.forget()
}
