package trace_test

import (
	"math"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

func TestDescriptionCountsEqualTheTwins(t *testing.T) {
	p := tracetest.Generate(3, tracetest.Features{Events: 2000})
	d := must(trace.Describe(t.Context(), read(t, p.Text(), trace.Options{})))
	liveAt := func(event int64, class string) (n int64) {
		for _, o := range p.Objects {
			if o.Born <= event && (o.Died == 0 || o.Died > event) && (class == "" || class == o.Class) {
				n++
			}
		}
		return n
	}
	for i, s := range d.Live {
		if want := liveAt(s.Event, ""); s.Objects != want || s.Event != 20*int64(i+1) {
			t.Errorf("sample %d is %+v; want %d objects", i, s, want)
		}
	}
	for _, c := range d.Classes {
		for tenth, got := range c.LiveObjects {
			if want := liveAt(200*int64(tenth+1), c.Class); got != want {
				t.Errorf("%s, tenth %d: %d live, want %d", c.Class, tenth, got, want)
			}
		}
	}
	if len(d.Live) != 100 || len(d.Classes) != 2 || len(d.Sites) != 6 || d.All.Objects != int64(len(p.Objects)) {
		t.Errorf("%d samples, %d classes, %d sites, %d objects", len(d.Live), len(d.Classes), len(d.Sites), d.All.Objects)
	}
}

func TestSurvivalOfRandomReplacementIsExponential(t *testing.T) {
	const live, size = 1024, 16
	tr := build(func(p *program, n int) {
		table := p.Alloc(trace.Object{Site: p.site, Slots: live}, p.r[0])
		for range n {
			p.Alloc(trace.Object{Site: p.site, Size: size}, table.Slot(p.next()%live))
		}
	}, 100_000)
	d := must(trace.Describe(t.Context(), tr))
	for _, s := range d.Survival {
		if want := math.Exp(-float64(s.Age) / (live * size)); math.Abs(s.Bytes-want) > 0.01 {
			t.Errorf("at %v: %.3f survives, want %.3f", s.Age, s.Bytes, want)
		}
	}
	if median, _ := d.All.MedianLifetime(); median != 16*object.KiB || len(d.Survival) < 17 {
		t.Errorf("half are dead by %v; %d ages", median, len(d.Survival))
	}
}
