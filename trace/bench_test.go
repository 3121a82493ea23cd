package trace_test

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A program is written against the Builder, to time that alone.
type program struct {
	*trace.Builder
	site   trace.SiteID
	r      []trace.Place
	random uint64
}

func (p *program) next() uint32 {
	p.random = p.random*6364136223846793005 + 1442695040888963407
	return uint32(p.random >> 33)
}

func (p *program) tree(depth, s int) trace.ID {
	if depth == 0 {
		return p.New(p.site, p.r[s])
	}
	left, right := p.tree(depth-1, s), p.tree(depth-1, s+1)
	top := p.New(p.site, p.r[s+2])
	p.Set(top.Slot(0), left)
	p.Set(top.Slot(1), right)
	p.Set(p.r[s], top)
	p.Set(p.r[s+1], 0)
	p.Set(p.r[s+2], 0)
	return top
}

// Each program makes some four million events at scale 1000.
var programs = []struct {
	name string
	run  func(p *program, scale int)
}{
	{"trees", func(p *program, scale int) {
		for depth := 4; depth <= 16; depth += 4 {
			for range scale << 7 >> depth {
				p.tree(depth, 1)
			}
		}
	}},
	{"table", func(p *program, scale int) {
		table := p.Alloc(trace.Object{Site: p.site, Size: 1 << 18, Slots: 1 << 16}, p.r[0])
		for range 220 * scale {
			slot := p.next() % (1 << 16)
			for range 1 + p.next()%7 {
				cell := p.New(p.site, p.r[2])
				p.Set(cell.Slot(0), p.Peek(p.r[1]))
				p.Set(p.r[1], cell)
				p.Set(p.r[2], 0)
			}
			p.Set(table.Slot(slot), p.Peek(p.r[1]))
			p.Set(p.r[1], 0)
		}
	}},
	{"queue", func(p *program, scale int) {
		p.Set(p.r[1], p.New(p.site, p.r[0]))
		for i := range 500 * scale {
			item := p.New(p.site, p.r[2])
			p.Set(item.Slot(1), p.Alloc(trace.Object{Site: p.site, Size: object.Bytes(32+p.next()%128+7) &^ 7}, p.r[3]))
			p.Set(p.Peek(p.r[1]).Slot(0), item)
			p.Set(p.r[1], item)
			p.Set(p.r[2], 0)
			p.Set(p.r[3], 0)
			if i >= 20*scale {
				p.Set(p.r[0], p.Peek(p.Peek(p.r[0]).Slot(0)))
			}
		}
	}},
	{"doubly-linked", func(p *program, scale int) {
		p.Set(p.r[1], p.New(p.site, p.r[0]))
		for range 1000 * scale {
			tail, link := p.Peek(p.r[1]), p.New(p.site, p.r[2])
			p.Set(tail.Slot(0), link)
			p.Set(link.Slot(1), tail)
			p.Set(p.r[1], link)
		}
	}},
	{"finalize", func(p *program, scale int) {
		table := p.Alloc(trace.Object{Site: p.site, Slots: 1 << 16}, p.r[0])
		for range 1000 * scale {
			p.New(p.site, p.New(p.site, table.Slot(p.next()%(1<<16))).Slot(0))
			id := p.New(p.site, p.r[1])
			p.Finalize(id, true)
		}
	}},
}

func build(run func(*program, int), scale int) *trace.Trace {
	p := &program{Builder: trace.NewBuilder(trace.Options{}), random: 42}
	p.site = p.Site(p.Class(object.Class{Name: "Node", Size: 24, Slots: 2}), "")
	for range 32 {
		p.r = append(p.r, p.Root(""))
	}
	run(p, scale)
	return must(p.Finish())
}

func TestBinaryTracesTakeUnderTwoBytesAnEvent(t *testing.T) {
	for _, p := range programs[:3] {
		tr := build(p.run, 1000)
		if size := len(written(tr.WriteBinary)); int64(size) > 2*tr.Events {
			t.Errorf("%s: %d bytes for %d events", p.name, size, tr.Events)
		}
		tr.Close()
	}
}

func TestReadingAllocatesNothingPerBatch(t *testing.T) {
	tr := build(programs[0].run, 100)
	defer tr.Close()
	r := must(tr.Open())
	if n := testing.AllocsPerRun(300, func() { must(r.Next()) }); n != 0 {
		t.Errorf("%v allocations per batch", n)
	}
}

func drain(tr *trace.Trace) {
	r := must(tr.Open())
	for err := error(nil); err == nil; {
		_, err = r.Next()
	}
}

func BenchmarkTrace(b *testing.B) {
	for _, p := range programs {
		b.Run(p.name, func(b *testing.B) { benchmarkSteps(b, p.run) })
	}
}

func benchmarkSteps(b *testing.B, run func(*program, int)) {
	tr := build(run, 1000)
	defer tr.Close()
	binary, text := written(tr.WriteBinary), sync.OnceValue(func() string { return written(tr.WriteText) })
	for _, step := range []struct {
		name string
		run  func()
	}{
		{"build", func() { build(run, 1000).Close() }},
		{"read", func() { drain(tr) }},
		{"load", func() {
			loaded := must(trace.ReadBinary(b.Context(), strings.NewReader(binary), "", trace.Options{}))
			drain(loaded)
			loaded.Close()
		}},
		{"print", func() { must(0, tr.WriteText(io.Discard)) }},
		{"parse", func() { read(b, text(), trace.Options{}).Close() }},
	} {
		b.Run(step.name, func(b *testing.B) {
			step.run()
			for b.Loop() {
				step.run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(tr.Events), "ns/event")
			b.ReportMetric(float64(len(binary))/float64(tr.Events), "B/event")
		})
	}
}
