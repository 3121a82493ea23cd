package workload

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/trace"
)

// tryBuild runs a scenario called s.yaml. Params are "name=value".
func tryBuild(t testing.TB, source string, params ...string) (*trace.Trace, error) {
	s, err := Parse("s.yaml", []byte(source))
	if err != nil {
		return nil, err
	}
	return buildParsed(t, s, params...)
}

func buildParsed(t testing.TB, s *Scenario, params ...string) (*trace.Trace, error) {
	set := map[string]string{}
	for _, p := range params {
		name, value, _ := strings.Cut(p, "=")
		set[name] = value
	}
	tr, err := s.Build(t.Context(), s.Seed, set, trace.Options{})
	if err == nil {
		t.Cleanup(func() { tr.Close() })
	}
	return tr, err
}

func build(t *testing.T, source string, params ...string) *trace.Trace {
	t.Helper()
	tr, err := tryBuild(t, source, params...)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func buildStock(t *testing.T, name string, params ...string) *trace.Trace {
	t.Helper()
	s, err := Stock(name)
	if err != nil {
		t.Fatal(err)
	}
	tr, err := buildParsed(t, s, params...)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

// records returns a trace's events and records.
func records(t *testing.T, tr *trace.Trace) []trace.Event {
	t.Helper()
	r, err := tr.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var all []trace.Event
	for {
		batch, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		all = append(all, batch...)
	}
}

// amounts returns the Amount of each event of one kind.
func amounts(t *testing.T, tr *trace.Trace, op trace.Op) []float64 {
	var all []float64
	for _, e := range records(t, tr) {
		if e.Op == op {
			all = append(all, float64(e.Amount))
		}
	}
	return all
}

func asText(t *testing.T, tr *trace.Trace) string {
	t.Helper()
	var text strings.Builder
	if err := tr.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got < want*(1-tolerance) || got > want*(1+tolerance) {
		t.Errorf("%s is %v, want %v within %v%%", what, got, want, 100*tolerance)
	}
}
