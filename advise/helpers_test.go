package advise_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/advise"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// gridOf makes a grid of the classic collectors, on one seed. Each setting is "key=value".
func gridOf(w *experiment.Workload, settings ...string) experiment.Grid {
	g := experiment.Grid{Workloads: []*experiment.Workload{w}, Seeds: 1}
	for _, name := range all.Classic {
		g.Collectors = append(g.Collectors, must(all.Collectors().Parse(name)))
	}
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		g.Params = append(g.Params, experiment.Param{Name: name, Values: []string{value}})
	}
	return g
}

func stock(t testing.TB, name string) *experiment.Workload {
	return must(experiment.OpenWorkload(t.Context(), name, "", nil))
}

func scenario(text string) *experiment.Workload {
	return &experiment.Workload{Name: "test.yaml", Scenario: must(workload.Parse("test.yaml", []byte(text)))}
}

func recording(t testing.TB, text string) *experiment.Workload {
	w := must(experiment.NewWorkload("test", must(trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{}))))
	t.Cleanup(w.Close)
	return w
}

// javac serves short jobs beside the heap of a real Java compiler.
func javac(t testing.TB, total string) *experiment.Workload {
	return scenario(fmt.Sprintf(`snapshot: %q
classes:
  Token: {size: {lognormal: {median: 256B, sigma: 0.6}}, slots: 1}
program:
  - churn: {class: Token, total: %s}
`, testenv.Shared(t, "data/programs/jdk17-javac.hprof.gz"), total))
}

func adviceFor(t testing.TB, g experiment.Grid) *advise.Advice {
	return must(advise.Workload(t.Context(), &experiment.Runner{}, g))
}

func run(t testing.TB, g experiment.Grid) *experiment.Results {
	return must(new(experiment.Runner).Run(t.Context(), &g, experiment.Shard{}))
}

// replay runs a grid as a user would with the advice's file, and fails if an added hint is false.
func replay(t testing.TB, g experiment.Grid, a *advise.Advice) *experiment.Results {
	t.Helper()
	g.Hints, g.Ignores, g.Heaps = a.Hints, nil, []experiment.Heap{{Bytes: a.Before[0].Heap}}
	results := run(t, g)
	for _, record := range results.Traces {
		for _, row := range record.Audit {
			if add, _ := a.Hints.For("").Change(row.Class, row.Site); row.Wrong > 0 && strings.Contains(add.String(), row.Hint) {
				t.Errorf("a false hint was proposed: %+v", row)
			}
		}
	}
	return results
}

// proposed lists "+hint Class" and "-hint Class" for each site of each proposal.
func proposed(a *advise.Advice) (list []string) {
	for _, p := range a.Proposals {
		for _, at := range p.Sites {
			list = append(list, map[bool]string{false: "+", true: "-"}[p.Remove]+p.Hint+" "+at.Class)
		}
	}
	return list
}
