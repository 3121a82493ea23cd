package convert

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/record/internal/instrument"
)

// A dump is what GcsimDump writes.
type dump struct {
	log  log
	heap *heap
	// started is the first object after the JVM's start and the recorder's.
	started     ref
	threadNames map[ref]string
	overhead    overhead
}

// overhead is what recording added, in nanoseconds.
type overhead struct{ record, count, allocation float64 }

const dumpHeader = 4 * 4

func readDump(file io.ReaderAt) (*dump, error) {
	in := &words{r: io.NewSectionReader(file, 0, dumpHeader)}
	bottom, started, top, records := in.next(), in.next(), in.next(), int64(in.next())
	if in.err != nil || bottom <= firstRef || started < bottom || top < started {
		return nil, errors.New("it has no header")
	}
	d := &dump{heap: newHeap(bottom, top), started: ref(started - bottom + firstRef), threadNames: map[ref]string{}}
	d.log = log{io.NewSectionReader(file, dumpHeader, records*recordBytes), records}
	in = &words{r: io.NewSectionReader(file, dumpHeader+records*recordBytes, math.MaxInt64/2)}
	d.heap.readClasses(in)
	if err := d.heap.readObjects(in); err != nil {
		return nil, err
	}
	for n := in.next(); n > 0 && in.err == nil; n-- {
		d.threadNames[d.heap.ref(in.next())] = in.text()
	}
	const picoseconds = 1000
	d.overhead = overhead{float64(in.next()) / picoseconds, float64(in.next()) / picoseconds, float64(in.next()) / picoseconds}
	return d, in.err
}

func (h *heap) readClasses(in *words) {
	for mirror := in.next(); mirror != 0; mirror = in.next() {
		c := &class{mirror: mirror, super: h.mirrored[in.next()], loader: instrument.Loader(in.next()), name: in.text()}
		if c.super != nil {
			c.fields = slices.Clip(c.super.fields)
		}
		for n := in.next(); n > 0 && in.err == nil; n-- {
			name, static := strings.CutPrefix(in.text(), "s")
			if static {
				c.statics = append(c.statics, field{name, in.next()})
			} else {
				c.fields = append(c.fields, field{strings.TrimPrefix(name, "i"), in.next()})
			}
		}
		h.addClass(c)
	}
}

func (h *heap) readObjects(in *words) error {
	for o := ref(firstRef); o < h.end; {
		number, size, slots := in.next(), in.next(), in.next()
		if in.err != nil {
			return in.err
		}
		if int(number) >= len(h.classes) || size < 2 || size > uint32(h.end-o) {
			return fmt.Errorf("no object starts at word %d of the heap", o)
		}
		c := h.classes[number]
		if slots > object.MaxSlots {
			return fmt.Errorf("the program has an array of %d references; the limit is %d", slots, object.MaxSlots)
		}
		if uint64(h.firstSlot[number])+uint64(slots) > 2*uint64(size) || !c.varies() && int(slots) != len(c.fields) {
			return fmt.Errorf("an instance of %s has %d references", c.name, slots)
		}
		in.fill(h.add(o, number, slots))
		o += ref(size)
	}
	return in.err
}

// words reads a stream of them. After an error it gives zeros.
type words struct {
	r      io.Reader
	buffer [1 << 14]uint32
	ready  []uint32
	err    error
}

func (w *words) refill() bool {
	if w.err == nil {
		n, err := io.ReadFull(w.r, bytesOf(w.buffer[:]))
		if w.ready = w.buffer[:n/4]; n < 4 {
			w.err = fmt.Errorf("it is cut short: %w", err)
		}
	}
	return w.err == nil
}

func (w *words) next() uint32 {
	if len(w.ready) == 0 && !w.refill() {
		return 0
	}
	word := w.ready[0]
	w.ready = w.ready[1:]
	return word
}

func (w *words) fill(into []uint32) {
	for len(into) > 0 && (len(w.ready) > 0 || w.refill()) {
		n := copy(into, w.ready)
		into, w.ready = into[n:], w.ready[n:]
	}
}

func (w *words) text() string {
	length := int(w.next())
	padded := make([]uint32, (length+3)/4)
	w.fill(padded)
	return string(bytesOf(padded)[:length])
}
