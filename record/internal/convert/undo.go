package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/record/internal/instrument"
)

// history is what undoing the log finds, beside the first values and the mentions.
type history struct {
	repairs []repair // the latest first
	muted   []stretch
	threads map[uint32]*activity
}

// A repair is a store that the log lacks, as native code or a hidden class made it. It
// came some time after a record that wrote the same slot, and after its value's birth.
type repair struct {
	after int64
	link
}

// A link is a store of a value into a place.
type link struct {
	place
	value ref
}

// A stretch is part of the heap.
type stretch struct{ from, to ref }

// activity sums up a thread.
type activity struct {
	records, cpu int64
	// letsGo says that the thread ends, or is sampled again, later than the records now being undone.
	letsGo bool
}

func undo(d *dump, slots *resolver, progress func(float64) error) (*history, error) {
	h, past := d.heap, &history{threads: map[uint32]*activity{}}
	buffer := make([]record, chunkRecords)
	var t *activity
	var id uint32
	for n := d.log.chunks() - 1; n >= 0; n-- {
		records, err := d.log.chunk(n, buffer)
		if err = cmp.Or(err, progress(1-float64(n)/float64(d.log.chunks()))); err != nil {
			return nil, err
		}
		for i := len(records) - 1; i >= 0; i-- {
			e := &records[i]
			if t == nil || e.thread() != id {
				id = e.thread()
				if past.threads[id] == nil {
					past.threads[id] = &activity{}
				}
				t = past.threads[id]
			}
			switch e.kind() {
			case allocate:
				o := h.ref(e.holder)
				*h.cell(o, originCell) = e.number + 1
				h.mention(o)
				t.records++
			case storeField, storeStatic, storeElement, storeOffset:
				if p, cell := slots.place(e); cell != nil {
					if *cell != e.value {
						past.repair(h, n*chunkRecords+int64(i), link{p, h.ref(*cell)})
					}
					*cell = e.old
					h.mention(p.holder)
					h.mention(h.ref(e.value))
				}
				t.records++
			case loadField, loadElement:
				if p, cell := slots.place(e); cell != nil {
					h.mention(p.holder)
				}
			default:
				past.undoOther(h, e, t)
			}
		}
	}
	return past, nil
}

func (past *history) repair(h *heap, after int64, l link) {
	h.mention(l.holder)
	h.mention(l.value)
	past.repairs = append(past.repairs, repair{after, l})
}

func (past *history) undoOther(h *heap, e *record, t *activity) {
	switch e.kind() {
	case hold:
		if h.mention(h.ref(e.holder)); e.number != 0 && !t.letsGo {
			*h.cell(h.ref(e.holder), mentionsCell) = forever
		}
	case threadStart:
		h.mention(h.ref(e.holder)) // for its end
	case sample, threadEnd:
		t.letsGo = true
	case tick, block:
		t.cpu += int64(e.holder)
	case mute:
		past.muted = append(past.muted, stretch{ref(e.holder - h.base), ref(e.old - h.base)})
	}
}

// keepProgram flags the objects that go into the trace, and counts the mentions in their first values. In a
// muted stretch, and before the program started, those are only the ones that a class or the program reaches.
func (h *heap) keepProgram(muted []stretch, started ref) {
	muted = append(muted, stretch{firstRef, started})
	slices.SortFunc(muted, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	// Classes are never unloaded here, as they are not in a young collection.
	for _, c := range h.classes {
		if !strings.HasPrefix(c.name, dotted(instrument.AgentPrefix)) {
			*h.cell(h.ref(c.mirror), mentionsCell) = forever
		}
	}
	var stack []ref
	constants := map[ref]uint32{}
	for o := ref(firstRef); o < h.end; o = h.after(o) {
		for len(muted) > 0 && muted[0].to <= o {
			muted = muted[1:]
		}
		mentioned := *h.cell(o, mentionsCell) != 0
		if h.kept(o) || !mentioned && len(muted) > 0 && muted[0].from <= o {
			continue
		}
		if !mentioned {
			if n := h.youngerElements(o); n > 0 {
				constants[o] = n
			}
		}
		stack = h.keep(o, stack)
	}
	// HotSpot holds a class's strings and call sites in an Object[] that it fills as they are
	// first used. So it is one that the program never names, with elements younger than itself.
	for o, younger := range constants {
		if *h.cell(o, mentionsCell) == younger {
			*h.cell(o, mentionsCell) = forever
		}
	}
}

// youngerElements counts those of a plain Object[].
func (h *heap) youngerElements(o ref) (n uint32) {
	if h.classOf(o).name == "[Ljava.lang.Object;" {
		for _, address := range h.slots(o) {
			if h.ref(address) > o {
				n++
			}
		}
	}
	return n
}

// keep flags an object and all that it reaches. It returns the stack for reuse.
func (h *heap) keep(o ref, stack []ref) []ref {
	*h.cell(o, classCell) |= keptFlag
	for stack = append(stack, o); len(stack) > 0; {
		o, stack = stack[len(stack)-1], stack[:len(stack)-1]
		for _, address := range h.slots(o) {
			value := h.ref(address)
			if value == 0 {
				continue
			}
			if h.mention(value); value > o {
				h.mention(o) // it gets this value at that one's birth
			}
			if !h.kept(value) {
				*h.cell(value, classCell) |= keptFlag
				stack = append(stack, value)
			}
		}
	}
	return stack
}
