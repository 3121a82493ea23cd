package zgc

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/relocatingtest"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestPagesAreHotSpots(t *testing.T) {
	// "Medium Page Size" in the log of OpenJDK 17, which has N/A for 0.
	for limit, want := range map[object.Bytes]object.Bytes{16: 0, 126: 0, 128: 4, 300: 8, 1024: 32, 8192: 32} {
		l, _ := layout(limit * object.MiB)
		var medium object.Bytes
		if len(l.Classes) > 1 {
			medium = l.Classes[1].Size
		}
		if l.Classes[0].Size != 2*object.MiB || medium != want*object.MiB {
			t.Errorf("a heap of %d MiB has pages of %s and %s", limit, l.Classes[0].Size, medium)
		}
	}
}

func TestStallsAreLostTimeButNoPauses(t *testing.T) {
	r := relocatingtest.Run(t, Definition(), "", "0s")
	m := func(name string) int64 { return r.Metrics[name].Int() }
	if r.Status != sim.OK || m("work.allocation_stalls") == 0 || m("full_collections") != 0 || m("pause_total_ns") > m("phase.marking_ns")/2 {
		t.Fatalf("the run is %s (%s), with %v", r.Status, r.Detail, r.Metrics)
	}
	if m("total_ns") < m("mutator_ns")+m("phase.marking_ns")/2 {
		t.Errorf("it took %d ns, as if it had not waited for %d ns of marking", m("total_ns"), m("phase.marking_ns"))
	}
}

func TestASlowProgramNeverStallsAndHealsWhatItLoads(t *testing.T) {
	r := relocatingtest.Run(t, Definition(), "", "20us")
	m := func(name string) int64 { return r.Metrics[name].Int() }
	if r.Status != sim.OK || m("work.allocation_stalls") != 0 || m("work.forwarding_probes") <= m("work.copied_objects") || m("work.barriers") != 0 {
		t.Fatalf("the run is %s (%s), with %v", r.Status, r.Detail, r.Metrics)
	}
	if slow := m("work.slow_loads"); slow == 0 || slow >= m("work.load_barriers") {
		t.Errorf("%d of %d loads were slow", slow, m("work.load_barriers"))
	}
	for i, p := range r.Pauses {
		if want := []heap.Kind{heap.InitialMark, heap.Remark, relocateStart}[i%3]; p.Kind != want {
			t.Fatalf("pause %d is %s, want %s", i, p.Kind, want)
		}
	}
}

func TestItFailsWithoutItsBarrierOrItsForwardingTables(t *testing.T) {
	for want, maim := range map[string]func(*collector){
		"loaded a stale reference": func(c *collector) { c.References.OnLoad(nil) },
		"no forwarding entry":      func(c *collector) { c.Moved = nil },
	} {
		d := Definition()
		d.New = func(env *collectors.Env) (collectors.Collector, error) {
			c, err := create(env)
			maim(c.(*collector))
			return c, err
		}
		if r := relocatingtest.Run(t, d, "", "0s"); r.Status != sim.Failed || !strings.Contains(r.Detail, want) {
			t.Errorf("the run is %s (%s), want a failure with %q", r.Status, r.Detail, want)
		}
	}
}

func TestItsPausesAreBrief(t *testing.T) {
	m := relocatingtest.Run(t, Definition(), "", "20us").Metrics
	if brief := m["work.brief_pauses"].Int(); brief == 0 || brief != m["pauses"].Int() || m["work.pauses"].Int() != 0 {
		t.Errorf("of %v pauses, %d are brief and %v are not", m["pauses"], brief, m["work.pauses"])
	}
}
