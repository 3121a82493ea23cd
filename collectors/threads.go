package collectors

import (
	"math"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// threads holds what each of the program's threads has asked for.
type threads struct {
	thread  // the one that is running
	running int
	waiting []thread
	// Of the threads that are not running, so many are inside no-delay, inside no-finalization, and restrained.
	noDelay, noFinalization, restrainedOthers int
}

type thread struct {
	scopes     []scope
	own        object.Pragma // in force by its own scopes
	restrained bool          // one of those has a restraint
}

// count adds a thread to those that are not running, or takes it away.
func (t *threads) count(other *thread, by int) {
	if other.own&object.NoDelay != 0 {
		t.noDelay += by
	}
	if other.own&object.NoFinalization != 0 {
		t.noFinalization += by
	}
	if other.restrained {
		t.restrainedOthers += by
	}
}

// withOthers adds the pragmas that hold for all while any thread is inside.
func (t *threads) withOthers(p object.Pragma) object.Pragma {
	if t.noDelay > 0 {
		p |= object.NoDelay
	}
	if t.noFinalization > 0 {
		p |= object.NoFinalization
	}
	return p
}

// Switch makes another of the program's threads the one that runs.
func (r *Runtime) Switch(to int) {
	r.count(&r.thread, 1)
	r.waiting[r.running] = r.thread
	r.thread, r.running = r.waiting[to], to
	r.count(&r.thread, -1)
	if r.local != nil {
		r.local.switchTo(to)
	}
	r.setPragmas(r.own, r.restrained)
}

// buffers accounts for the allocation buffers of a program with several threads. Objects still lie in order of birth.
type buffers struct {
	threads object.Bytes
	size    object.Bytes
	// refillAt is the Allocated at which some thread's buffer is next full.
	refillAt object.Bytes
	// sizedAfter is the collection after which size was chosen, and spent says that the buffers have since forced one.
	sizedAfter int64
	spent      bool
}

func newBuffers(threads int) buffers {
	if threads <= 1 {
		return buffers{refillAt: math.MaxInt64}
	}
	return buffers{threads: object.Bytes(threads), sizedAfter: -1}
}

// refill gives a thread a new buffer. A space that bumps a pointer is full while the others' buffers are still half empty.
func (r *Runtime) refill() {
	// As in HotSpot, which aims to waste 1% of eden.
	const refillsPerCollection, leastSize = 50, 2 * object.KiB
	b, h, s := &r.buffers, r.Heap, &r.scheduler
	room := s.room(false)
	if b.sizedAfter != h.Log.Collections {
		b.sizedAfter, b.size = h.Log.Collections, max(room/(refillsPerCollection*b.threads), leastSize)
		b.spent = b.size == leastSize // so little room is not worth giving up
	}
	h.Machine.Wait(heap.BufferRefills, 1)
	b.refillAt = h.Allocated() + b.size
	if _, paces := s.collector.(Pacer); paces || r.laner == nil || b.spent || r.Pragmas&restraints != 0 || room > (b.threads-1)*b.size/2 {
		return
	}
	if _, bumps := r.laner.Lane().Space.(*heap.Bump); bumps {
		b.spent, r.event.Cause = true, ByAllocation
		s.collect(Usual)
	}
}
