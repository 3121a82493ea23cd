// Package heap is the simulated heap: the object graph and its roots, and the
// parts that collectors are built from (spaces, barriers and the tracer). The
// parts count what they do, so a collector cannot forget to.
//
// An object is named by a Ref, which stays the same when the object moves; only
// its simulated Address changes. Payload bytes are not stored.
//
// A Ref is reused once its object is freed, and the shared hint machinery may
// free a dead object between any two calls on a collector. So a list of Refs or
// Slots that outlives a collection must check each entry when it uses it.
package heap

import (
	"errors"
	"fmt"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Ref names an unfreed object. 0 is null.
type Ref uint32

// An Address is a simulated address.
type Address = machine.Address

// A Slot holds a reference: slot Index of Holder or, if Holder is 0, root number Index.
type Slot struct {
	Holder Ref
	Index  uint32
}

// Flags are the bits of an object's header.
type Flags uint16

// The header bits.
const (
	Marked      Flags = 1 << iota // reached by a collector's marking
	Stayed                        // self-forwarded: reached by an evacuation that could not move it
	Probed                        // reached by a trace that the runtime makes for a hint
	Finalizable                   // has a finalizer, or holds a resource
	Due                           // queued for finalization
	Finalized
	Withdrawn // its keystone claim proved false
	// FirstOwnFlag and the bits above it are each collector's to use.
	FirstOwnFlag
)

// An Object is the header of one object.
type Object struct {
	Address Address
	Size    object.Bytes // as the program asked for it
	// words holds up to inlineSlots slots, so that the host fetches them with the header. For an
	// object that has more, it holds where they start in graph.slots, and how many they are.
	words [inlineSlots]Ref
	Space SpaceID // 0 once freed
	Flags Flags
	Hints object.Hints // those that the collector is told of
	Age   uint8
	rare  rare
	shape uint8 // as shapeOf gives it
}

// Slots returns how many slots the object has.
func (o *Object) Slots() int { return int(o.slots()) }

// Limits of one heap.
const (
	MaxLimit = 16 * object.TiB
	// maxCells bounds unfreed objects, and their slots, to a few tens of GiB of host memory.
	maxCells = 1 << 30
	align    = 8
)

// ErrTooMany is the panic of a heap that has more unfreed objects or slots than a host could hold.
var ErrTooMany = fmt.Errorf("more than %d unfreed objects or slots: use a smaller heap", maxCells)

// ErrFault is wrapped by the panic of a heap whose rules a collector broke.
var ErrFault = errors.New("the collector broke the rules")

// Faultf makes the value to panic with when a collector breaks the rules.
func Faultf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrFault, fmt.Sprintf(format, args...))
}

// A Heap is the object graph of one run, and the memory budget that its spaces share.
type Heap struct {
	// Machine prices the counted work, and tells the time that it took.
	Machine machine.Machine
	Log     Log
	// Sweeps is the lazy sweeping that is left to do.
	Sweeps Sweeps
	// Weak knows the slots that are not strong.
	Weak WeakSlots
	// PromotedBytes lets a collector that counts promotion by hand still build. Nothing
	// reads it, as the Tracer counts that itself, in Log.Promoted.
	PromotedBytes object.Bytes

	graph
	barriers barriers
	frees    frees
	queue    finalizerQueue
	pins     map[Ref]*pin
	auditor  Auditor
	listed   []Ref // room for Verify to work in

	limit, committed, used, allocated object.Bytes
	spaces                            []Space
	traits                            []traits
	nextBase                          Address
	tables                            []func() object.Bytes
	// slid hears of each object that Tidy moves.
	slid []func(Ref)

	hints     object.Hints
	freeRoots bool
	// markBits is the side table of marks, if they are not in the headers.
	markBits   *sideTable
	sideTables Address
	// loaded holds what the program's last two loads gave.
	loaded    [2]Ref
	immortal  *immortals
	safepoint bool
}

// Uses reports whether the program gives any object one of these hints.
func (h *Heap) Uses(hints object.Hints) bool { return h.hints&hints != 0 }

// Object returns a header. The pointer is good until the next allocation.
func (h *Heap) Object(r Ref) *Object { return &h.objects[r] }

// Slots returns an object's slots. Writing to them bypasses the barriers.
func (h *Heap) Slots(r Ref) []Ref { return h.slotsOf(&h.objects[r]) }

// ScanRoots returns the roots, and charges for reading them. The Tracer does this itself.
func (h *Heap) ScanRoots() []Ref {
	if !h.freeRoots {
		h.Count(ScannedRoots, int64(len(h.roots)))
	}
	return h.roots
}

// Load returns what a slot holds, or null if its holder has been freed since.
func (h *Heap) Load(s Slot) Ref {
	if s.Holder == 0 {
		return h.roots[s.Index]
	}
	if o := &h.objects[s.Holder]; o.Space != 0 && s.Index < o.slots() {
		return h.slotsOf(o)[s.Index]
	}
	return 0
}

// Footprint returns the heap that an object needs: its size and header, aligned, and never 0.
func (h *Heap) Footprint(o *Object) object.Bytes { return h.footprint(o.Size) }

// Allocated returns the footprints of all objects born so far.
func (h *Heap) Allocated() object.Bytes { return h.allocated }

// Each visits every unfreed object.
func (h *Heap) Each(visit func(Ref)) {
	for r := range h.objects {
		if h.objects[r].Space != 0 {
			visit(Ref(r))
		}
	}
}

// AddTable registers a side table, by a function that gives its present size. Tables lie outside the heap limit.
func (h *Heap) AddTable(size func() object.Bytes) { h.tables = append(h.tables, size) }
