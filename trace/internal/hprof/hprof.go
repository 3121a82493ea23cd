// Package hprof reads the heap dumps of the JVM.
package hprof

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/internal/snapshot"
)

// Magic starts every dump.
const Magic = "JAVA PROFILE "

// Tags of records, and of the sub-records in a heap dump.
const (
	tagText      = 0x01
	tagLoadClass = 0x02
	tagDump      = 0x0c
	tagSegment   = 0x1c
	tagEnd       = 0x2c

	tagJNIGlobal      = 0x01
	tagClass          = 0x20
	tagInstance       = 0x21
	tagReferenceArray = 0x22
	tagPrimitiveArray = 0x23
)

// rootExtra gives the bytes that follow the object in each other kind of root.
var rootExtra = map[uint64]int64{0xff: 0, 0x05: 0, 0x07: 0, 0x02: 8, 0x03: 8, 0x08: 8, 0x04: 4, 0x06: 4}

const (
	typeReference = 2
	typeInt       = 10
)

var primitives = [...]struct {
	array string
	width int
}{4: {"[Z", 1}, 5: {"[C", 2}, 6: {"[F", 4}, 7: {"[D", 8}, 8: {"[B", 1}, 9: {"[S", 2}, 10: {"[I", 4}, 11: {"[J", 8}}

// A JVM's names and instances are shorter than this.
const buffer = 1 << 20

type reader struct {
	stream
	g       snapshot.Graph
	texts   map[uint64]string
	classes map[uint64]*class
	arrays  [len(primitives)]uint32 // their classes
	class   uint32                  // java.lang.Class
	ids     []uint64                // by object
	bodies  []body                  // by object
	targets []uint64
	roots   []uint64
	early   []instance // met before their classes
	dumps   int
}

type instance struct {
	id     uint64
	class  *class
	values []byte
}

// Read streams a dump. It keeps sizes, references and class names, and no other data.
func Read(r io.Reader, given Layout) (*snapshot.Graph, error) {
	h := &reader{stream: stream{r: bufio.NewReaderSize(r, buffer)},
		texts: map[uint64]string{}, classes: map[uint64]*class{}}
	h.class = h.addClass("java.lang.Class")
	for kind, p := range primitives {
		h.arrays[kind] = h.addClass(p.array)
	}
	h.header()
	h.records()
	for _, o := range h.early {
		if h.err == nil && !h.resolve(o.class) {
			h.fail("it has an instance of class %#x, but not all of that class and its superclasses", o.class.id)
		}
		h.instance(o)
	}
	if h.err != nil {
		return nil, h.err
	}
	if h.dumps > 1 {
		h.note("The file has %d heap dumps, of which this is the last.", h.dumps)
	}
	numbers, err := h.index()
	if err != nil {
		return nil, err
	}
	h.measure(given)
	h.link(numbers)
	h.supplyRoots(numbers)
	return &h.g, nil
}

func (h *reader) note(format string, args ...any) {
	h.g.Notes = append(h.g.Notes, fmt.Sprintf(format, args...))
}

func (h *reader) header() {
	switch version := string(h.bytes(len(Magic + "1.0.2\x00"))); version {
	case Magic + "1.0.1\x00", Magic + "1.0.2\x00", "":
	case Magic + "1.0.3\x00":
		h.err = errors.New("this is Android's variant of HPROF, which gcsim does not read: convert it with hprof-conv")
	default:
		h.fail("unknown version %q", version)
	}
	if h.idSize = int(h.number(4)); h.idSize != 4 && h.idSize != 8 {
		h.fail("its identifiers are %d bytes wide, not 4 or 8", h.idSize)
	}
	h.skip(8)
}

func (h *reader) records() {
	complete := false
	for h.err == nil {
		if _, err := h.r.Peek(1); errors.Is(err, io.EOF) && complete {
			return
		}
		tag := h.number(1)
		h.skip(4)
		length := int64(h.number(4))
		end := h.offset + length
		switch tag {
		case tagText:
			if id := h.id(); ascending(0, end-h.offset, buffer) {
				h.texts[id] = string(h.bytes(int(end - h.offset)))
			}
		case tagLoadClass:
			h.skip(4)
			c := h.classByID(h.id())
			h.skip(4)
			c.name = h.id()
		case tagDump, tagSegment:
			if complete || h.dumps == 0 {
				h.startDump()
			}
			for complete = tag == tagDump; h.err == nil && h.offset < end; {
				h.subRecord()
			}
		case tagEnd:
			complete = true
		}
		if h.offset > end {
			h.fail("a record is longer than it says")
		}
		h.skip(end - h.offset)
	}
}

// startDump forgets any earlier dump. The hprof agent appends one each time that it is asked.
func (h *reader) startDump() {
	h.dumps++
	h.g.Objects, h.ids, h.bodies, h.targets, h.roots, h.early = nil, nil, nil, nil, nil, nil
}

func ascending(values ...int64) bool { return slices.IsSorted(values) }

func (h *reader) subRecord() {
	switch tag, id := h.number(1), h.id(); tag {
	case tagClass:
		h.classDump(id)
	case tagInstance:
		h.skip(4)
		c, length := h.classByID(h.id()), h.number(4)
		if length > buffer {
			h.fail("an instance has %d bytes of fields", length)
		}
		if values := h.bytes(int(length)); h.resolve(c) {
			h.instance(instance{id, c, values})
		} else {
			h.early = append(h.early, instance{id, c, slices.Clone(values)})
		}
	case tagReferenceArray:
		h.skip(4)
		length, c, first := h.number(4), h.classByID(h.id()), len(h.targets)
		if length >= object.MaxSlots {
			h.fail("an array has %d references; the limit is %d", length, object.MaxSlots-1)
		}
		for i := uint64(0); i < length && h.err == nil; i++ {
			h.targets = append(h.targets, h.id())
		}
		h.targets = append(h.targets, c.id)
		h.add(id, c.index, body{references: uint32(length), kind: arrayKind}, first)
	case tagPrimitiveArray:
		h.skip(4)
		length, kind := h.number(4), h.number(1)
		bytes := int64(length) * int64(h.width(kind))
		if kind == typeReference {
			h.fail("an array of primitives holds references")
		}
		if h.skip(bytes); h.err == nil {
			h.add(id, h.arrays[kind], body{bytes: object.Bytes(bytes), kind: arrayKind}, len(h.targets))
		}
	case tagJNIGlobal:
		h.id()
		h.roots = append(h.roots, id)
	default:
		extra, ok := rootExtra[tag]
		if !ok {
			h.fail("unknown kind of sub-record %#x (Android's variant of HPROF must first be converted with hprof-conv)", tag)
		}
		h.skip(extra)
		h.roots = append(h.roots, id)
	}
}

// width returns the bytes that a value takes in the file.
func (h *reader) width(kind uint64) int {
	if kind == typeReference {
		return h.idSize
	}
	if kind >= uint64(len(primitives)) || primitives[kind].width == 0 {
		h.fail("unknown type of value %d", kind)
		return 0
	}
	return primitives[kind].width
}

func (h *reader) instance(o instance) {
	if len(o.values) != o.class.length {
		h.fail("an instance has %d bytes of fields, but its class has %d", len(o.values), o.class.length)
	}
	if h.err != nil {
		return
	}
	first, referent := len(h.targets), uint64(0)
	for c, values := o.class, o.values; c != nil; c = c.inherits {
		values = values[len(values)-c.length:]
		for _, f := range c.references {
			if target := bigEndian(values[f.offset : f.offset+h.idSize]); f.weak {
				referent = target
			} else {
				h.targets = append(h.targets, target)
			}
		}
	}
	if o.class.strength != object.Strong {
		h.targets = append(h.targets, referent)
	}
	h.targets = append(h.targets, o.class.id)
	b := o.class.body
	if b.kind == chunkKind {
		b.references = uint32(bigEndian(o.values[o.class.stackSize:][:4]))
	}
	h.add(o.id, o.class.index, b, first)
	if added := &h.g.Objects[len(h.g.Objects)-1]; o.class.strength != object.Strong {
		if o.class.layout == 0 {
			o.class.layout = h.g.AddLayout(object.Layout{{Index: added.Slots - 2, Strength: o.class.strength}})
		}
		added.Layout = o.class.layout
	}
}

// add adds an object, whose slots are the targets from first on.
func (h *reader) add(id uint64, class uint32, b body, first int) {
	h.ids, h.bodies = append(h.ids, id), append(h.bodies, b)
	h.g.Objects = append(h.g.Objects, snapshot.Object{Class: class, First: uint32(first), Slots: uint32(len(h.targets) - first)})
	if h.err == nil {
		h.err = snapshot.CheckSize(int64(len(h.ids)), int64(len(h.targets)))
	}
}

// index returns each object's number by its identifier, and drops the repeats that the hprof agent writes.
func (h *reader) index() (map[uint64]uint32, error) {
	numbers, kept := make(map[uint64]uint32, len(h.ids)), uint32(0)
	for n, id := range h.ids {
		first, again := numbers[id]
		if id == 0 || again && (h.g.Objects[first].Class != h.g.Objects[n].Class || h.bodies[first] != h.bodies[n]) {
			return nil, fmt.Errorf("the heap dump is not valid: %#x is null, or stands for two different objects", id)
		}
		if !again {
			numbers[id], h.ids[kept], h.bodies[kept], h.g.Objects[kept] = kept, id, h.bodies[n], h.g.Objects[n]
			kept++
		}
	}
	h.ids, h.bodies, h.g.Objects = h.ids[:kept], h.bodies[:kept], h.g.Objects[:kept]
	return numbers, nil
}

// link turns identifiers into object numbers.
func (h *reader) link(numbers map[uint64]uint32) {
	for _, c := range h.classes {
		h.g.Classes[c.index] = h.javaName(c)
	}
	missing := 0
	find := func(id uint64) uint32 {
		if id == 0 {
			return snapshot.Null
		}
		n, ok := numbers[id]
		if !ok {
			missing++
			return snapshot.Null
		}
		return n
	}
	h.g.Targets = make([]uint32, len(h.targets))
	for i, id := range h.targets {
		h.g.Targets[i] = find(id)
	}
	rooted := map[uint32]bool{snapshot.Null: true}
	for _, id := range h.roots {
		if n := find(id); !rooted[n] {
			rooted[n], h.g.Roots = true, append(h.g.Roots, n)
		}
	}
	h.note("An object's last slot refers to its class. In a java.lang.ref.Reference, the slot before that is the referent, which is soft in a SoftReference and otherwise weak.")
	if missing > 0 {
		h.note("%d references to objects that are not in the dump are taken as null.", missing)
	}
}
