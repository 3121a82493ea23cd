package calibrate_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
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

func TestManualListsTheDefaultCosts(t *testing.T) {
	var table strings.Builder
	for _, e := range sim.DefaultProfile().Entries() {
		if e.Time <= 0 || e.Source == "" {
			t.Errorf("%s needs a price and a source", e.Name)
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s | %s |\n", e.Name, e.Help, strconv.FormatFloat(e.Nanos(), 'f', -1, 64), e.Basis(), e.Source)
	}
	wantInManual(t, table.String())
}

func TestSweepingABlockIsNoPauseByDefault(t *testing.T) {
	p := sim.DefaultProfile()
	if sweep := float64(32*object.KiB/8) * p.Costs[heap.SweptCells].Nanos(); sweep >= float64(p.PauseThreshold) {
		t.Errorf("a block of the smallest cells takes %g ns", sweep)
	}
}

func TestDefaultProfileIsTheFitToHotSpotAndPredictsIt(t *testing.T) {
	testenv.Shared(t, "data/hotspot/pauses.csv")
	if testing.Short() {
		t.Skip("replays 16 large runs")
	}
	plan, stock := read(t, filepath.Join("testdata", "hotspot.yaml")), sim.DefaultProfile()
	r, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{})
	check(t, err)
	for w, got := range r.Profile.Costs {
		want := stock.Costs[w]
		if math.Abs(got.Nanos()/want.Nanos()-1) > 0.005 || got.Measured != strings.Contains(want.Source, plan.Source) {
			t.Errorf("%s is %+v by default, but the fit gives %+v", machine.Counters()[w].Name, want, got)
		}
	}
	if r.LeftOut.Median > 0.15 || r.LeftOut.Worst > 0.30 {
		t.Errorf("with each workload left out:\n%s", r)
	}
	if len(r.Borrowed) > 0 {
		t.Errorf("the errors with a workload left out are not fair, as they lean on the default profile:\n%s", r)
	}
	var table strings.Builder
	for _, run := range r.Runs {
		p := run.Total
		fmt.Fprintf(&table, "| %s | %d | %s | %+.0f%% | %+.0f%% |\n", run.Name, len(run.Pauses), p.Measured, 100*p.Error(p.Fitted), 100*p.Error(p.LeftOut))
	}
	wantInManual(t, table.String())
	wantInManual(t, r.Fitted.String())
	wantInManual(t, r.LeftOut.String())
}
