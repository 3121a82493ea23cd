package calibrate_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func wantInManual(t *testing.T, text string) {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "fidelity.md"))
	check(t, err)
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), text) {
		t.Errorf("docs/fidelity.md should have:\n%s", text)
	}
}

func TestEveryStockCostHasAPriceAndASource(t *testing.T) {
	for _, p := range sim.StockProfiles() {
		for _, e := range p.Entries() {
			if e.Time <= 0 || e.Source == "" || strings.Contains(e.Source, "declared with the counter") {
				t.Errorf("%s: %s needs a price and a source", p.Name, e.Name)
			}
		}
	}
}

func TestSweepingABlockIsNoPauseByDefault(t *testing.T) {
	p := sim.DefaultProfile()
	if sweep := float64(32*object.KiB/8) * p.Costs[heap.SweptCells].Nanos(); sweep >= float64(p.PauseThreshold) {
		t.Errorf("a block of the smallest cells takes %g ns", sweep)
	}
}

func TestIcelakeIsTheFitToHotSpotAndPredictsIt(t *testing.T) {
	testenv.Shared(t, "data/hotspot/pauses.csv")
	if testing.Short() {
		t.Skip("replays 16 large runs")
	}
	plan, stock := read(t, filepath.Join("testdata", "hotspot.yaml")), sim.StockProfile("icelake")
	start := sim.DefaultProfile()
	start.Caches = stock.Caches
	r, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{Base: start})
	check(t, err)
	for w, got := range r.Profile.Costs {
		want := stock.Costs[w]
		if math.Abs(got.Nanos()/want.Nanos()-1) > 0.005 || got.Measured != strings.Contains(want.Source, plan.Source) {
			t.Errorf("%s is %+v in the profile, but the fit gives %+v", machine.Counters()[w].Name, want, got)
		}
	}
	if r.LeftOut.Median > 0.15 || r.LeftOut.Worst > 0.30 {
		t.Errorf("with each workload left out:\n%s", r)
	}
	wantInManual(t, r.Fitted.String())
	wantInManual(t, r.LeftOut.String())
}
