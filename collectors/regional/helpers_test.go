package regional_test

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/regional"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

// scenario builds a stock scenario, or one from its text.
func scenario(t *testing.T, text string) *trace.Trace {
	t.Helper()
	s, err := workload.Parse("test.yaml", []byte(text))
	if !strings.Contains(text, "\n") {
		s, err = workload.Stock(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	built, err := s.Build(t.Context(), 1, nil, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { built.Close() })
	return built
}

func spec(t *testing.T, text string) collectors.Spec {
	t.Helper()
	s, err := collectors.Registry{regional.Definition(), regional.G1()}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type result struct{ *sim.Result }

// finish replays the whole of a trace, which must fit.
func finish(t *testing.T, tr *trace.Trace, collector string, c sim.Config) result {
	t.Helper()
	c.Collector, c.From = spec(t, collector), sim.FromStart
	r, err := sim.Run(t.Context(), tr, c)
	if err != nil {
		t.Fatal(err)
	}
	if r.Status != sim.OK {
		t.Fatalf("%s is %s: %s", collector, r.Status, r.Detail)
	}
	return result{r}
}

func (r result) count(metric string) int64 { return r.Metrics[metric].Int() }

// log gives the first letter of each pause's kind.
func (r result) log() (letters string) {
	for _, p := range r.Pauses {
		letters += string(p.Kind[:1])
	}
	return letters
}
