package validate

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/sim"
)

func TestEachMeasuredWorkloadHasAScenarioAndPricesOfItsOwn(t *testing.T) {
	names := slices.Sorted(slices.Values(distinct(Rows(), func(r Row) string { return r.Workload })))
	if stock := filter(scenarios.Names(), func(name string) bool { return strings.HasPrefix(name, twins) }); len(names) != 7 || !slices.Equal(names, stock) {
		t.Errorf("measured %q, and the scenarios are %q", names, stock)
	}
	for _, name := range names {
		if _, err := HeldOutProfile(name); err != nil {
			t.Error(err)
		}
	}
}

func TestRowsAreSelectedByEitherName(t *testing.T) {
	rows, err := Select([]string{"Buffers"}, []string{"go:gogc=50", "copying", "shenandoah"})
	want := Row{"twins/buffers", "go", "go", 50, "go:gogc=50", object.GiB, false, 153160793, 222923000, 10821150, 262286, 0, 0, 162}
	if err != nil || len(rows) != 7 || !slices.Contains(rows, want) || len(filter(rows, Row.Scored)) != 4 {
		t.Errorf("got %+v, %v", rows, err)
	}
	for _, c := range [][3]string{
		{"twins/bufers", "g1", `did you mean "twins/buffers"`}, {"queue", "", "unknown measured collector"},
		{"queue", "shenandoah", "3 runs of shenandoah are left out"}, {"queue", "genmmc", "did not finish"},
	} {
		if _, err := Select(c[:1], c[1:2]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestAReplayMakesTheRealCollectionsUnderTheCostsGiven(t *testing.T) {
	rows := filter(Rows(), func(r Row) bool {
		return r.Workload == "twins/buffers" && r.Collector == "bdw" && r.Heap == 120*object.MiB
	})
	costs := sim.DefaultProfile()
	costs.Name, costs.Event.Time = "slow", 1e9 // a millisecond for each of 320,001 events
	r, err := Replay(t.Context(), &experiment.Runner{}, all.Collectors(), rows, costs)
	if err != nil {
		t.Fatal(err)
	}
	if p := r.Cases[0].Predicted; p.Collections != 13 || p.Elapsed < 320*object.Second || r.Costs != "slow" {
		t.Errorf("got %+v under %q", p, r.Costs)
	}
}

func TestZGCMakesTheRealCyclesInATightHeap(t *testing.T) {
	rows := filter(Rows(), func(r Row) bool {
		return r.Workload == "twins/buffers" && r.Collector == "zgc" && r.Heap == 68*object.MiB
	})
	r, err := Replay(t.Context(), &experiment.Runner{}, all.Collectors(), rows, nil)
	if err != nil {
		t.Fatal(err)
	}
	if c := r.Cases[0]; c.collectionsError() > mostCollectionsError || c.pausesOffBy() > 3 {
		t.Errorf("got %+v for %+v", c.Predicted, c.Real)
	}
}
