package sim

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A site holds what allocating and finalizing need to know of a class.
type site struct {
	class *object.Class
	flags heap.Flags
	holds []hold
	// unusual says that its objects have a finalizer, or weak slots. Those are of the heap's layout of this number, if weak is set.
	unusual, weak bool
	layout        uint32
}

// equip tells the heap of a new object's weak slots, and of its queued finalizer.
func (s *site) equip(d heap.Driver, r heap.Ref) {
	if s.weak {
		d.SetLayout(r, s.layout)
	}
	if s.class.Queued {
		d.Queue(r)
	}
}

type hold struct {
	supply *supply
	units  int64
}

type supply struct {
	*object.Resource
	free int64
}

// finalizers is the program's side of finalization: its time and its resources.
type finalizers struct {
	sites        []site
	due          []origin
	released     int // how many of due have given their resources back
	done, stalls int64
}

func newFinalizers(t *trace.Trace, d heap.Driver) finalizers {
	supplies := map[string]*supply{}
	for i := range t.Resources {
		supplies[t.Resources[i].Name] = &supply{&t.Resources[i], t.Resources[i].Units}
	}
	sites := make([]site, len(t.Sites))
	for i, from := range t.Sites {
		to := &sites[i]
		if to.class = &t.Classes[from.Class]; to.class.Finalizable() {
			to.flags = heap.Finalizable
		}
		if layout := t.LayoutOf(uint32(i)); len(layout) > 0 {
			to.weak, to.layout = true, d.AddLayout(layout)
		}
		to.unusual = to.weak || to.flags != 0
		for _, h := range to.class.Holds {
			to.holds = append(to.holds, hold{supplies[h.Resource], h.Units})
		}
	}
	return finalizers{sites: sites}
}

// acquire takes the units that a new object holds, collecting for them if it must.
func (f *finalizers) acquire(at *site, rt *collectors.Runtime) {
	stalled := false
	for _, h := range at.holds {
		if h.supply.free < h.units && !stalled {
			f.stalls++
			if stalled = true; !h.supply.Deadlocks && rt.Stall() {
				f.releaseResources()
			}
		}
		if h.supply.free < h.units {
			end(Deadlock, "an object of class %s needs %d of the resource %s, and %d of %d are free",
				at.class.Name, h.units, h.supply.Name, h.supply.free, h.supply.Units)
		}
		h.supply.free -= h.units
	}
}

// releaseResources gives back at once what the queued finalizers hold, for a stalled allocation.
func (f *finalizers) releaseResources() {
	for _, t := range f.due[f.released:] {
		for _, h := range f.sites[t.site].holds {
			h.supply.free += h.units
		}
	}
	f.released = len(f.due)
}

// run runs the event's finalizers, in birth order.
func (f *finalizers) run(c *clock, listener func(object, event int64)) {
	f.releaseResources()
	slices.SortFunc(f.due, func(a, b origin) int { return cmp.Compare(a.number, b.number) })
	for _, t := range f.due {
		c.finalizers += f.sites[t.site].class.Finalizer
		if c.finalizers < 0 || c.finalizers > maxTime {
			panic(ending{err: errTooLong})
		}
		if listener != nil {
			listener(t.number, c.event)
		}
	}
	f.done += int64(len(f.due))
	f.due, f.released = f.due[:0], 0
}
