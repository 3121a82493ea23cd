package shenandoah

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/relocatingtest"
	"github.com/gcsim-project/gcsim/sim"
)

func pauses(t *testing.T, r *sim.Result) map[heap.Kind]int64 {
	t.Helper()
	if r.Status != sim.OK {
		t.Fatalf("the run is %s: %s", r.Status, r.Detail)
	}
	kinds := map[heap.Kind]int64{}
	for _, p := range r.Pauses {
		kinds[p.Kind]++
	}
	return kinds
}

func TestASlowProgramIsStoppedOnlyBetweenPhases(t *testing.T) {
	r := relocatingtest.Run(t, Definition(), "", "20us")
	if kinds := pauses(t, r); len(kinds) != 4 || kinds[finalUpdate] == 0 || r.Metrics["full_collections"].Int() != 0 || len(r.Notes) > 0 {
		t.Errorf("the pauses are %v, and the notes %q", kinds, r.Notes)
	}
}

func TestPacingTradesPausesForLostTime(t *testing.T) {
	paced, free := relocatingtest.Run(t, Definition(), "", "0s"), relocatingtest.Run(t, Definition(), ":pacing=false", "0s")
	if with, without := pauses(t, paced), pauses(t, free); with[degenerated] >= without[degenerated] {
		t.Errorf("the pauses are %v with pacing, and %v without", with, without)
	}
	total, cpu := paced.Metrics["total_ns"].Int(), paced.Metrics["cpu_ns"].Int()
	if total < 2*free.Metrics["total_ns"].Int() || cpu > total/2 || !strings.Contains(strings.Join(paced.Notes, " "), "pacing=false") {
		t.Errorf("paced, it takes %d ns and %d of CPU, and notes %q; unpaced, %v ns", total, cpu, paced.Notes, free.Metrics["total_ns"])
	}
}

func TestItFailsWithoutItsBarrier(t *testing.T) {
	d := Definition()
	d.New = func(env *collectors.Env) (collectors.Collector, error) {
		c, err := create(env)
		c.(*collector).References.OnLoad(nil)
		return c, err
	}
	if r := relocatingtest.Run(t, d, "", "20us"); r.Status != sim.Failed || !strings.Contains(r.Detail, "loaded a stale reference") {
		t.Errorf("the run is %s (%s)", r.Status, r.Detail)
	}
}
