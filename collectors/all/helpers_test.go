package all_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

// build makes the trace of a stock scenario, or of a scenario's text, with "key=value" parameters.
func build(t testing.TB, scenario string, settings ...string) *trace.Trace {
	t.Helper()
	s, err := workload.Stock(scenario)
	if strings.Contains(scenario, "\n") {
		s, err = workload.Parse("test.yaml", []byte(scenario))
	}
	if err != nil {
		t.Fatal(err)
	}
	params := map[string]string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		params[key] = value
	}
	tr, err := s.Build(t.Context(), 1, params, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

// try replays a trace, by default in the default heap.
func try(t testing.TB, tr *trace.Trace, collector string, c sim.Config) *sim.Result {
	t.Helper()
	var err error
	if c.Collector, err = append(all.Collectors(), sim.Ideal()).Parse(collector); err != nil {
		t.Fatal(err)
	}
	if c.From = cmp.Or(c.From, sim.FromStart); c.Heap == 0 {
		c.Heap = sim.DefaultHeap(&tr.Summary)
	}
	r, err := sim.Run(t.Context(), tr, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// figures reads the metrics of a run that finished.
type figures func(name string) float64

func run(t testing.TB, tr *trace.Trace, collector string, c sim.Config) figures {
	t.Helper()
	r := try(t, tr, collector, c)
	if r.Status != sim.OK {
		t.Fatalf("%s is %s: %s", collector, r.Status, r.Detail)
	}
	return func(name string) float64 {
		v, ok := r.Metrics[name]
		if !ok {
			t.Fatalf("there is no metric %s", name)
		}
		return v.Float()
	}
}

// times gives a heap of a multiple of the peak live bytes.
func times(tr *trace.Trace, n float64) sim.Config {
	return sim.Config{Heap: object.Bytes(n * float64(tr.LiveBytesMax))}
}

// realCollectors lists all but the baselines.
func realCollectors() (names []string) {
	for _, d := range all.Collectors() {
		if !d.Baseline {
			names = append(names, d.Name)
		}
	}
	return names
}
