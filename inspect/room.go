package inspect

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A Usage divides some memory: Total is Used + Free + Wasted.
type Usage struct {
	Total object.Bytes `json:"total_bytes"`
	// Used is what unfreed objects take, with headers and rounding.
	Used object.Bytes `json:"used_bytes"`
	Free object.Bytes `json:"free_bytes"`
	// Wasted is in holes that cannot be given out before a collection.
	Wasted object.Bytes `json:"wasted_bytes"`
}

func (u *Usage) add(v Usage) {
	*u = Usage{u.Total + v.Total, u.Used + v.Used, u.Free + v.Free, u.Wasted + v.Wasted}
}

// A Space is the memory that the spaces of one name have taken from the heap.
type Space struct {
	Name string `json:"space"`
	// Generation is nil for immortals, which are in none.
	Generation *int `json:"generation"`
	Usage
}

// Room accounts for every byte of a heap: Heap is All.Total + Spare + Unclaimed.
type Room struct {
	Heap        object.Bytes `json:"heap_bytes"`
	Spaces      []Space      `json:"spaces"`
	Generations []Usage      `json:"generations"` // youngest first
	All         Usage        `json:"all"`
	// Spare is the spare semispace: the copy reserve for what is in use.
	Spare object.Bytes `json:"spare_semispace_bytes"`
	// Unclaimed is free for any space that grows.
	Unclaimed object.Bytes `json:"unclaimed_bytes"`

	// The rest lie outside the heap. Tables includes Cards.
	Cards  object.Bytes `json:"card_table_bytes"`
	Tables object.Bytes `json:"side_table_bytes"`
	Code   Usage        `json:"code_heap"`
}

// Room says how the heap's memory is used.
func (in *Inspector) Room() Room {
	h, code := in.replay.Heap(), in.trace.CodeBytes
	capacity := max(in.trace.CodeCapacity, code)
	room := Room{
		Heap: h.Limit(), Spaces: []Space{}, Generations: make([]Usage, in.Generations()), Unclaimed: h.Uncommitted(),
		Tables: in.replay.Driver().TableBytes(), Code: Usage{Total: capacity, Used: code, Free: capacity - code},
	}
	if c, ok := in.replay.Runtime().Collector().(collectors.Carder); ok {
		room.Cards = c.CardBytes()
	}
	for _, s := range h.Spaces() {
		books := s.Accounts()
		u := Usage{Total: books.Committed, Used: books.Used, Free: s.Room()}
		if books.Reserve {
			u.Total /= 2
			room.Spare += books.Committed - u.Total
		}
		u.Wasted = u.Total - u.Used - u.Free
		i := slices.IndexFunc(room.Spaces, func(have Space) bool { return have.Name == books.Name })
		if i < 0 {
			i, room.Spaces = len(room.Spaces), append(room.Spaces, Space{Name: books.Name})
		}
		if g := books.Generation(); g != heap.Eternal {
			// A collector with one generation may still rank its spaces, as for tardy objects.
			n := min(int(g), len(room.Generations)-1)
			room.Spaces[i].Generation = &n
			room.Generations[n].add(u)
		}
		room.Spaces[i].add(u)
		room.All.add(u)
	}
	return room
}

// A Tally counts objects, and their bytes in the trace's sizes.
type Tally struct {
	Objects int64        `json:"objects"`
	Bytes   object.Bytes `json:"bytes"`
}

func (t *Tally) add(size object.Bytes) { t.Objects, t.Bytes = t.Objects+1, t.Bytes+size }

// A Census counts unfreed objects: all, and apart by whether they are reachable.
type Census struct {
	Class string `json:"class,omitempty"`
	Tally
	Live     Tally `json:"live"`
	Floating Tally `json:"floating"`
	// Used is what they take in the heap, as in Room.
	Used object.Bytes `json:"used_bytes"`
}

// HeapStats has a Census of each class that has an unfreed object, largest first, and one of all.
type HeapStats struct {
	Classes []Census `json:"classes"`
	All     Census   `json:"all"`
}

// HeapStats counts the unfreed objects by class.
func (in *Inspector) HeapStats() HeapStats {
	h, stats := in.replay.Heap(), HeapStats{Classes: make([]Census, len(in.trace.Classes))}
	h.Each(func(r heap.Ref) {
		o := h.Object(r)
		for _, c := range []*Census{&stats.Classes[in.trace.Sites[in.replay.Site(r)].Class], &stats.All} {
			c.add(o.Size)
			if c.Used += h.SpaceOf(r).Cell(o); in.replay.Live(r) {
				c.Live.add(o.Size)
			} else {
				c.Floating.add(o.Size)
			}
		}
	})
	for i := range stats.Classes {
		stats.Classes[i].Class = in.trace.Classes[i].Name
	}
	stats.Classes = slices.DeleteFunc(stats.Classes, func(c Census) bool { return c.Objects == 0 })
	slices.SortFunc(stats.Classes, func(a, b Census) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Class, b.Class)) })
	return stats
}
