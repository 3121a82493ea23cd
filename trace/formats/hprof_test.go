package formats_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
)

func pack(values ...any) (b []byte) {
	for _, v := range values {
		b = must(binary.Append(b, binary.BigEndian, v))
	}
	return b
}

func record(tag byte, body ...any) []byte {
	return pack(tag, uint32(0), uint32(len(pack(body...))), pack(body...))
}

// A dump lays objects end to end, each in the bytes that a test says it takes.
type dump struct {
	names, heap []byte
	top         uint32
	texts       uint32
}

const (
	reference byte = 2
	intField  byte = 10
	longField byte = 11
)

func (d *dump) add(size uint32, tag byte, rest ...any) uint32 {
	id := 0x1000 + d.top
	d.heap, d.top = append(d.heap, pack(tag, id, uint32(0), pack(rest...))...), d.top+size
	return id
}

func (d *dump) text(s string) uint32 {
	d.texts++
	d.names = append(d.names, record(1, d.texts, []byte(s))...)
	return d.texts
}

type field struct {
	name string
	kind byte
}

func (d *dump) class(name string, super, loader uint32, fields ...field) uint32 {
	var list []byte
	for _, f := range fields {
		list = append(list, pack(d.text(f.name), f.kind)...)
	}
	id, text := d.add(112, 0x20, []uint32{super, loader, 0, 0, 0, 0, 0}, []uint16{0, 0, uint16(len(fields))}, list), d.text(name)
	d.names = append(d.names, record(2, []uint32{0, id, 0, text})...)
	return id
}

func (d *dump) instance(size, class uint32, words ...uint32) uint32 {
	return d.add(size, 0x21, class, uint32(4*len(words)), words)
}

func (d *dump) bytes(size, length uint32) uint32 {
	return d.add(size, 0x23, length, byte(8), make([]byte, length))
}

func (d *dump) root(id uint32) { d.heap = append(d.heap, pack(byte(0xff), id)...) }

func (d *dump) String() string {
	return string(pack([]byte("JAVA PROFILE 1.0.2\x00"), uint32(4), uint64(0), d.names, record(0x0c, d.heap)))
}

// The sizes are those that HotSpot gives an object of three references, byte[4] and Object[3].
func TestTheLayoutIsReadFromTheAddresses(t *testing.T) {
	for flags, size := range map[string][3]uint32{
		"the defaults":                    {24, 24, 32},
		"-UseCompressedOops":              {40, 24, 40},
		"-UseCompressedClassPointers, 17": {32, 32, 40},
		"-UseCompressedClassPointers, 25": {32, 24, 32},
		"neither kind compressed, 17":     {40, 32, 48},
		"+UseCompactObjectHeaders":        {24, 16, 24},
		"ObjectAlignmentInBytes=16":       {32, 32, 32},
	} {
		d := &dump{}
		triple := d.class("Triple", 0, 0, field{"a", reference}, field{"b", reference}, field{"c", reference})
		array, padded := d.class("[LTriple;", 0, 0), d.class("Padded", 0, 0)
		for range 20 {
			d.root(d.instance(size[0], triple, d.instance(272, padded), d.bytes(size[1], 4), d.add(size[2], 0x22, []uint32{3, array, 0, 0, 0})))
		}
		classes := byClass(t, load(t, file(t, d.String())))
		expect(t, flags, slices.Concat(classes["Triple"], classes["[B"], classes["[LTriple;"], classes["Padded"], classes["java.lang.Class"]),
			[]int64{20, 20 * int64(size[0]), 20, 20 * int64(size[1]), 20, 20 * int64(size[2]), 20, 20 * 272, 3, 3 * 112})

		tr := must(formats.Loader{JVMHeader: 16, JVMReference: 8}.Load(t.Context(), file(t, d.String()), nil, trace.Options{}))
		if got := byClass(t, tr)["[LTriple;"][1]; got != 20*48 {
			t.Errorf("%s, overridden: arrays take %d bytes", flags, got)
		}
		tr.Close()
	}
}

// JDK 25 gives a chunk of 318 words 2,672 bytes, and one of 742 words 6,176.
func TestAStackChunkHoldsItsStack(t *testing.T) {
	d := &dump{}
	chunk := d.class("jdk/internal/vm/StackChunk", 0, 0, field{"parent", reference}, field{"size", intField}, field{"sp", intField}, field{"bottom", intField})
	for range 20 {
		d.root(d.instance(2672, chunk, 0, 318, 2, 316))
		d.root(d.instance(6176, chunk, 0, 742, 2, 740))
		d.bytes(24, 8)
		d.bytes(16, 0)
	}
	expect(t, "chunks", byClass(t, load(t, file(t, d.String())))["jdk.internal.vm.StackChunk"], []int64{40, 20 * (2672 + 6176)})
}

func liveByClass(t *testing.T, tr *trace.Trace) map[string]int64 {
	live := map[string]int64{}
	for _, c := range must(trace.Describe(t.Context(), tr)).Classes {
		live[c.Class] = c.Objects - c.Deaths
	}
	return live
}

func TestReferentsAndGarbageAreNeverLiveTogether(t *testing.T) {
	for _, name := range []string{"java/lang/ref/Reference", "java.lang.ref.Reference"} {
		d := &dump{}
		soft := d.class("java/lang/ref/SoftReference", d.class(name, 0, 0, field{"referent", reference}), 0)
		link := d.class("Link", 0, 0, field{"next", reference}, field{"data", reference})
		var cache, junk uint32
		for range 50 {
			cache, junk = d.instance(24, link, cache, d.bytes(216, 200)), d.instance(24, link, junk, d.bytes(216, 200))
		}
		shared := d.bytes(24, 8)
		d.root(d.instance(24, link, d.instance(16, soft, cache), shared))
		d.root(d.instance(16, soft, shared))
		d.root(d.instance(16, soft, d.bytes(9016, 9000))) // larger than all that is live
		tr := load(t, file(t, d.String()))
		const live = 3*112 + 24 + 24 + 3*16
		expect(t, name, append(totals(tr), int64(tr.LiveBytesMax)), []int64{208, live + 100*240, 8, live, live})
		if notes := strings.Join(tr.Notes, ""); !strings.Contains(notes, "101 objects (20.5 KiB) hang only from soft") || !strings.Contains(notes, "100 objects (11.7 KiB) that no root") {
			t.Errorf("notes: %q", tr.Notes)
		}
	}
}

func TestReferentsHangFromSoftAndWeakSlots(t *testing.T) {
	d := &dump{}
	base := d.class("java/lang/ref/Reference", 0, 0, field{"referent", reference})
	soft, weak := d.class("Cached", d.class("java/lang/ref/SoftReference", base, 0), 0), d.class("java/lang/ref/WeakReference", base, 0)
	link := d.class("Link", 0, 0, field{"next", reference})
	kept := d.bytes(1016, 1000)
	d.root(d.instance(16, soft, d.instance(16, link, d.bytes(216, 200))))
	d.root(d.instance(16, weak, d.bytes(116+4, 100)))
	d.root(d.instance(16, weak, kept))
	d.root(kept)
	tr := load(t, file(t, d.String()))
	slots := strengths(t, tr)
	expect(t, "soft and weak references, and dead objects", []int64{slots[object.Soft], slots[object.Weak], tr.AllocatedObjects - tr.LiveObjectsEnd}, []int64{1, 2, 3})
	if tr.LiveBytesMax != tr.LiveBytesEnd || tr.Runtime != trace.JVM || strings.Contains(strings.Join(tr.Notes, ""), "not linked") {
		t.Errorf("got %+v", tr.Summary)
	}
}

func TestOnlyTheRootsThatADumpLacksAreSupplied(t *testing.T) {
	for _, c := range []struct{ strings, kept int64 }{{3, 3}, {500, 0}} {
		d := &dump{}
		loader, text := d.class("Loader", 0, 0), d.class("java/lang/String", 0, 0)
		used, dropped := d.instance(16, loader), d.instance(16, loader)
		d.root(used)
		d.class("[LUsed;", 0, used)
		d.instance(16, d.class("Unloaded", 0, dropped))
		d.instance(16, d.class("java/lang/ClassValue$ClassValueMap", 0, 0, field{"value", reference}), d.bytes(9016, 9000))
		for range c.strings {
			d.instance(16, text)
		}
		live := liveByClass(t, load(t, file(t, d.String())))
		expect(t, fmt.Sprint(c.strings, " strings"),
			[]int64{live["java.lang.Class"], live["Loader"], live["Unloaded"], live["[B"], live["java.lang.String"]}, []int64{4, 1, 0, 1, c.kept})
	}
}

func TestWhatTheHprofAgentRepeatsCountsOnce(t *testing.T) {
	d := &dump{}
	d.root(d.instance(24, d.class("Cell", 0, 0, field{"value", longField}), 0, 0))
	once := d.String()
	later := string(record(0x0c, d.heap))
	d.bytes(1016, 1000)
	twoDumps := d.String() + later
	d.heap = slices.Repeat([]byte(later[9:]), 2)
	for _, content := range []string{once, twoDumps, d.String()} {
		expect(t, "totals", totals(load(t, file(t, content))), []int64{2, 24, 2, 24})
	}
	d.top = 0
	d.bytes(16, 0)
	if _, err := formats.Load(t.Context(), file(t, d.String()), nil, trace.Options{}); err == nil || !strings.Contains(err.Error(), "two different objects") {
		t.Errorf("got %v", err)
	}
}
