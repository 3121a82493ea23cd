package convert

import (
	"cmp"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A replayer makes the trace's events.
type replayer struct {
	b           *trace.Builder
	heap        *heap
	resolver    *resolver
	sites       *sites
	schedule    *schedule
	weakMaps    weakMaps
	repairs     []repair
	explicitGCs bool

	unborn  ref
	waiting linkQueue // for the births of their values

	owners []owner // by trace.ID
	// A spent root holds an object that will not be mentioned again; a free one holds nothing.
	spent, free []uint32
}

// An owner is the last object that had an ID, and the root that it was born in.
type owner struct {
	object ref
	root   uint32
}

// fullCollection is the depth of System.gc().
const fullCollection = 2

// archivePiece is small enough that no collector takes it for a large object.
const archivePiece = 4 * object.KiB

// startJVM allocates what is older than the program. A JVM with an archive has
// more such objects, in its old generation, and may never use them.
func (r *replayer) startJVM(started ref, archive object.Bytes) {
	r.reach(started - 1)
	for unused := archive - r.schedule.current.bytes; unused >= archivePiece; unused -= archivePiece {
		site := r.b.Site(r.sites.class(&class{name: "(archive)"}, archivePiece), jvmSite)
		r.b.Alloc(trace.Object{Site: site, Size: archivePiece, Hints: object.Tardy}, r.b.Root(""))
	}
}

func (r *replayer) replay(l log, progress func(float64) error) error {
	buffer := make([]record, chunkRecords)
	for n := range l.chunks() {
		records, err := l.chunk(n, buffer)
		if err = cmp.Or(err, r.b.Err(), progress(float64(n)/float64(l.chunks()))); err != nil {
			return err
		}
		for i := range records {
			r.play(&records[i])
			if last := len(r.repairs) - 1; last >= 0 && r.repairs[last].after == n*chunkRecords+int64(i) {
				r.link(r.repairs[last].link)
				r.repairs = r.repairs[:last]
			}
		}
	}
	r.reach(r.heap.end - 1)
	r.clearRoots(0)
	return nil
}

func (r *replayer) play(e *record) {
	if e.kind() == unfinished {
		return
	}
	h, t := r.heap, r.schedule.enter(e.thread())
	switch e.kind() {
	case allocate:
		t.allocations++
		r.use(h.ref(e.holder))
	case storeField, storeStatic, storeElement, storeOffset:
		if p, cell := r.resolver.place(e); cell != nil {
			value := h.ref(e.value)
			r.reach(max(p.holder, value, h.ref(e.old)))
			r.store(link{p, value})
		}
	case loadField, loadElement:
		if p, cell := r.resolver.place(e); cell != nil && !h.expunged(p.holder) {
			r.reach(p.holder)
			r.b.Get(r.id(p.holder).Slot(uint32(p.slot)))
			r.release(p.holder)
		}
	case hold:
		r.use(h.ref(e.holder))
	case tick, block:
		r.schedule.tick(e)
	case threadStart:
		t.object = h.ref(e.holder)
		r.schedule.start(e)
	case threadEnd:
		r.use(t.object)
		r.schedule.end()
	case collect:
		if r.explicitGCs {
			r.schedule.settle()
			r.clearRoots(0)
			r.b.CollectGently(fullCollection)
		}
	}
}

func (r *replayer) id(o ref) trace.ID {
	if o == 0 {
		return 0
	}
	return trace.ID(*r.heap.cell(o, originCell))
}

func (r *replayer) use(o ref) {
	r.reach(o)
	r.release(o)
}

// release counts off a mention.
func (r *replayer) release(o ref) {
	if n := r.heap.cell(o, mentionsCell); o != 0 && *n != forever {
		if *n--; *n == 0 {
			r.spent = append(r.spent, r.owners[r.id(o)].root)
		}
	}
}

func (r *replayer) set(l link) {
	if r.isEntry(l.holder) || r.isEntry(l.value) {
		r.setWithEntry(l)
	} else {
		r.b.Set(r.id(l.holder).Slot(uint32(l.slot)), r.id(l.value))
	}
}

func (r *replayer) store(l link) {
	r.set(l)
	r.release(l.holder)
	r.release(l.value)
}

// link makes a store that the log lacks, as soon as its value is there.
func (r *replayer) link(l link) {
	if l.value >= r.unborn {
		r.waiting.push(l)
	} else {
		r.store(l)
	}
}

// reach allocates all objects up to this one.
func (r *replayer) reach(o ref) {
	for r.unborn <= o {
		next := r.unborn
		if r.unborn = r.heap.after(next); r.heap.kept(next) {
			r.allocate(next, span(next, r.unborn))
		}
	}
}

// smallObject is the size up to which an object may take a root from a dead one, which
// saves an event. The dead one is then still there during the allocation.
const smallObject = 256

func (r *replayer) allocate(o ref, size object.Bytes) {
	h, slots := r.heap, r.heap.slots(o)
	root := r.takeRoot(size <= smallObject)
	site := r.sites.find(*h.cell(o, originCell), h.classOf(o), size)
	id := r.b.Alloc(trace.Object{Site: site, Size: size, Slots: uint32(len(slots))}, trace.Place{Slot: root})
	for int(id) >= len(r.owners) {
		r.owners = append(r.owners, owner{})
	}
	r.owners[id], *h.cell(o, originCell) = owner{o, root}, uint32(id)
	r.schedule.current.bytes += size

	h.mention(o) // until it has its first values
	for i, address := range slots {
		if value := h.ref(address); value > o {
			r.waiting.push(link{place{o, int32(i)}, value})
		} else if value != 0 {
			r.set(link{place{o, int32(i)}, value})
			r.release(value)
		}
	}
	for len(r.waiting) > 0 && r.waiting[0].value == o {
		r.store(r.waiting.pop())
	}
	r.release(o)
}

func (r *replayer) takeRoot(reuse bool) (root uint32) {
	if reuse && len(r.spent) > 0 {
		r.clearRoots(1)
		root, r.spent = r.spent[0], r.spent[:0]
		return root
	}
	if r.clearRoots(0); len(r.free) == 0 {
		return r.b.Root("").Slot
	}
	root, r.free = r.free[len(r.free)-1], r.free[:len(r.free)-1]
	return root
}

// clearRoots empties the spent roots, but for the first few.
func (r *replayer) clearRoots(but int) {
	for _, root := range r.spent[but:] {
		r.b.Set(trace.Place{Slot: root}, 0)
		r.free = append(r.free, root)
	}
	r.spent = r.spent[:but]
}

// A linkQueue is a binary heap by value. container/heap would allocate for each link.
type linkQueue []link

func (q *linkQueue) push(l link) {
	*q = append(*q, l)
	s := *q
	i := len(s) - 1
	for ; i > 0 && s[(i-1)/2].value > l.value; i = (i - 1) / 2 {
		s[i] = s[(i-1)/2]
	}
	s[i] = l
}

func (q *linkQueue) pop() link {
	s, n := *q, len(*q)-1
	first, i := s[0], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && s[child+1].value < s[child].value {
			child++
		}
		if s[n].value <= s[child].value {
			break
		}
		s[i] = s[child]
	}
	s[i], *q = s[n], s[:n]
	return first
}
