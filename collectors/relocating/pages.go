package relocating

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A Page is a zone that is freed as a whole: a region in Shenandoah, and a page in ZGC.
type Page struct {
	*heap.Bump
	// Class is nil for a page that has one large object, which never moves.
	Class *Class
	// traced says that it is older than the marking under way, and condemned that its objects are to leave.
	traced, condemned bool
	// later is how many pages are to be evacuated after a condemned one.
	later int
	// kept says that a condemned page has turned out to hold a pinned object, so the rest stay too.
	kept bool
}

// Garbage returns the bytes that evacuating the page would gain, once marking has ended.
func (p *Page) Garbage() object.Bytes { return p.Capacity() - p.Used }

// A Class is the pages of one size.
type Class struct {
	Name string
	// Size is that of a page, and Largest the greatest footprint that it takes.
	Size, Largest object.Bytes
	// open are the pages that the program allocates in, the last first, and target the one that takes copies.
	open   []*Page
	target *Page
	free   []*Page
}

// A Layout says how the heap is cut up.
type Layout struct {
	// Classes ascend by size.
	Classes []*Class
	// An object that is too large for all of them gets a page called Large, of a multiple of Granule.
	Large   string
	Granule object.Bytes
}

// pages is the heap's pages. They need not be next to each other.
type pages struct {
	Layout
	heap      *heap.Heap
	inUse     []*Page
	freeLarge []*Page
	bySpace   heap.Table[*Page]
}

// pageOf returns nil for an object that is tardy or immortal.
func (p *pages) pageOf(r heap.Ref) *Page { return *p.bySpace.At(uint32(p.heap.Object(r).Space)) }

// classOf returns the class for a footprint, or nil for a large one, and the size of its page.
func (p *pages) classOf(bytes object.Bytes) (*Class, object.Bytes) {
	for _, k := range p.Classes {
		if bytes <= k.Largest {
			return k, k.Size
		}
	}
	return nil, (bytes + p.Granule - 1) / p.Granule * p.Granule
}

func (p *pages) freeList(k *Class) (list *[]*Page, name string) {
	if k == nil {
		return &p.freeLarge, p.Large
	}
	return &k.free, k.Name
}

// take commits a page, unless that would leave less than reserve.
func (p *pages) take(k *Class, size, reserve object.Bytes) (page *Page) {
	if p.heap.Uncommitted() < size+reserve {
		return nil
	}
	if free, name := p.freeList(k); len(*free) > 0 {
		page, *free = (*free)[len(*free)-1], (*free)[:len(*free)-1]
	} else {
		page = &Page{Bump: heap.NewZone(p.heap, name, size), Class: k}
		*p.bySpace.At(uint32(page.ID)) = page
	}
	page.Resize(size)
	p.inUse = append(p.inUse, page)
	return page
}

// release frees the pages that gone accepts, which must be empty.
func (p *pages) release(t *heap.Tracer, gone func(*Page) bool) {
	p.inUse = slices.DeleteFunc(p.inUse, func(page *Page) bool {
		if !gone(page) {
			return false
		}
		page.Evacuated(t)
		page.Resize(0)
		if page.traced {
			t.Condemn(page, heap.Spare)
		}
		page.traced, page.condemned = false, false
		free, _ := p.freeList(page.Class)
		*free = append(*free, page)
		return true
	})
	p.close(func(page *Page) bool { return page.Committed == 0 })
}

// close stops placing objects in some pages.
func (p *pages) close(which func(*Page) bool) {
	for _, k := range p.Classes {
		if k.open = slices.DeleteFunc(k.open, which); k.target != nil && which(k.target) {
			k.target = nil
		}
	}
}

// reopen lets the program allocate in all of a class's pages that have so much room.
func (p *pages) reopen(k *Class, room object.Bytes) {
	k.open = k.open[:0]
	for _, page := range p.inUse {
		if page.Class == k && !page.condemned && page.Room() >= room {
			k.open = append(k.open, page)
		}
	}
}

// fill places an object in an open page.
func (k *Class) fill(r heap.Ref) bool {
	for n := len(k.open); n > 0; n-- {
		if k.open[n-1].Place(r) {
			k.open = k.open[:n]
			return true
		}
	}
	k.open = k.open[:min(len(k.open), 1)]
	return false
}
