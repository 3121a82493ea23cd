package collectors

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Hint gives an object more adjectives.
func (r *Runtime) Hint(ref heap.Ref, hints object.Hints) {
	h := r.Heap
	o := h.Object(ref)
	if o.Flags&heap.Withdrawn != 0 {
		hints &^= object.Keystone
	}
	gained := (o.Hints | hints).Resolve() &^ o.Hints
	if r.Pragmas&object.NoDelay != 0 && r.moveWouldPause(ref) {
		// It stays where it is, and the hints that would move it save nothing.
		if gained&object.Immortal != 0 {
			r.driver.AddRoot(ref)
		}
		gained &^= object.Immortal | object.Tardy
	}
	if gained&object.Immortal != 0 {
		r.madeImmortal(ref)
		if !r.driver.Relocate(ref, r.driver.Immortal()) {
			// With no room to move, a root of its own keeps the guarantee, though it saves nothing.
			r.driver.AddRoot(ref)
			r.driver.Rewrite(ref)
			gained &^= object.Immortal
		}
	}
	o.Hints = (o.Hints | gained).Resolve()
	if gained&object.Timely != 0 {
		r.finalization.watch(ref)
	}
	if hinter, ok := r.Collector().(Hinter); ok && gained != 0 {
		hinter.Hinted(ref, gained)
	}
}

// moveWouldPause reports whether copying an object, and showing its slots to the barriers, may pass the pause threshold.
func (r *Runtime) moveWouldPause(ref heap.Ref) bool {
	const mostBarriers = 5 // the collector's two, and those of tardy, immortal and local
	h := r.Heap
	perSlot := mostBarriers * (h.Machine.Price(heap.Barriers) + h.Machine.Price(heap.RememberedStores))
	cost := float64(h.Object(ref).Size)*float64(h.Machine.Price(heap.CopiedBytes)) + float64(len(h.Slots(ref)))*float64(perSlot)
	return cost > float64(r.PauseThreshold/2)
}

func (r *Runtime) madeImmortal(ref heap.Ref) {
	if r.local != nil {
		r.local.disown(ref)
	}
	if r.finalization.witness != nil {
		r.finalization.witness.anchor(ref)
	}
}

// Withdraw ends an object's keystone claim, for good.
func (r *Runtime) Withdraw(ref heap.Ref) {
	o := r.Heap.Object(ref)
	o.Hints &^= object.Keystone
	o.Flags |= heap.Withdrawn
}
