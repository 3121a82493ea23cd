package docs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

// generators write the parts of pages that come from declarations, or from runs.
var generators = map[string]func(t *testing.T, argument string) string{
	"options": options, "metrics": metrics, "file": file, "gains": gains, "choosing": choosing, "output": output, "costs": costs,
}

func table(rows [][]string) string {
	var b strings.Builder
	for i, row := range rows {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return b.String()
}

func code(s string) string { return "`" + s + "`" }

func options(t *testing.T, collector string) string {
	declared := collectors.CommonOptions()
	if collector != "" {
		spec, err := all.Collectors().Parse(collector)
		if err != nil {
			t.Fatal(err)
		}
		declared = spec.Definition.Options
	}
	rows := [][]string{{"option", "value", "meaning"}}
	for _, o := range declared {
		name, value := code(o.Name), string(o.Type)
		if o.Type == collectors.Choice {
			value = code(strings.Join(o.Choices, "`, `"))
		}
		if o.Default != "" {
			value += "; default " + code(o.Default)
		}
		if o.Live {
			name += " (live)"
		}
		rows = append(rows, []string{name, value, o.Help})
	}
	return table(rows)
}

func metrics(*testing.T, string) string {
	rows := [][]string{{"group", "metric", "meaning"}}
	for _, m := range sim.AllMetrics() {
		if !strings.Contains(m.Name, ".") {
			rows = append(rows, []string{m.Group, code(m.Name), m.Help})
		}
	}
	return table(rows)
}

func costs(*testing.T, string) string {
	rows, other := [][]string{{"cost", "counts", "`zen5`, ns", "basis", "`icelake`, ns"}}, sim.StockProfile("icelake").Entries()
	for i, e := range sim.DefaultProfile().Entries() {
		basis := "estimated"
		if strings.HasPrefix(e.Source, "fitted") {
			basis = "fitted"
		} else if e.Measured {
			basis = "measured"
		}
		rows = append(rows, []string{code(e.Name), e.Help, fmt.Sprint(e.Nanos()), basis, fmt.Sprint(other[i].Nanos())})
	}
	return table(rows)
}

func file(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join("..", path))
	if err != nil {
		t.Fatal(err)
	}
	return "```go\n" + string(text) + "```\n"
}

func gcsim(t *testing.T, args ...string) string {
	var out, problems strings.Builder
	if status := cli.Run(t.Context(), args, nil, &out, &problems); status != 0 {
		t.Fatalf("gcsim %s: exit status %d: %s", args, status, &problems)
	}
	return out.String()
}

// output gives the first table that a command prints.
func output(t *testing.T, args string) string {
	first, _, _ := strings.Cut(gcsim(t, strings.Fields(args)...), "\n\n")
	return "```text\n" + first + "\n```\n"
}

func stockCollectors() []string {
	return slices.DeleteFunc(all.Collectors(), func(d *collectors.Definition) bool { return d.Baseline }).Names()
}

// runs runs every stock collector, and returns the runs by collector.
func runs(t *testing.T, args string) map[string][]experiment.Run {
	var results experiment.Results
	text := gcsim(t, strings.Fields("run --no-report --format json -c "+strings.Join(stockCollectors(), ",")+" "+args)...)
	if err := json.Unmarshal([]byte(text), &results); err != nil {
		t.Fatal(err)
	}
	byCollector := map[string][]experiment.Run{}
	for _, r := range results.Runs {
		byCollector[r.Collector] = append(byCollector[r.Collector], r)
	}
	return byCollector
}

// byCollector makes a table with a row per collector, a column at a time.
type byCollector [][]string

func (b *byCollector) add(title string, cell func(collector string) string) {
	if *b == nil {
		*b = [][]string{{"collector"}}
		for _, name := range stockCollectors() {
			*b = append(*b, []string{code(name)})
		}
	}
	(*b)[0] = append((*b)[0], title)
	for i, name := range stockCollectors() {
		(*b)[i+1] = append((*b)[i+1], cell(name))
	}
}

func gains(t *testing.T, _ string) string {
	var rows byCollector
	for _, column := range [][2]string{{"tardy", "marked_objects"}, {"immortal", "marked_objects"}, {"keystone", "visited_tests"}, {"timely"}} {
		hint, counter := column[0], column[1]
		with, without := runs(t, hint), runs(t, hint+" --ignore-hints "+hint)
		change := func(collector, metric string) string {
			return fmt.Sprintf("%+.0f%%", 100*(with[collector][0].Metrics[metric].Float()/without[collector][0].Metrics[metric].Float()-1))
		}
		if counter == "" {
			rows.add(code(hint), func(c string) string { return change(c, "gc_total_ns") })
		} else {
			rows.add(code(hint)+", "+counter, func(c string) string { return change(c, "gc_total_ns") + ", " + change(c, "work."+counter) })
		}
	}
	return table(rows)
}

func choosing(t *testing.T, _ string) string {
	var rows byCollector
	for _, workload := range []string{
		"server", "twins/trees --set depth=14", "twins/lists --set cells=200_000,walks=6", "twins/table --set slots=25_000,updates=150_000",
	} {
		measured := runs(t, workload+" --heap 4x")
		rows.add(code(workload), func(c string) string {
			m, time := measured[c][0].Metrics, "total_ns"
			if workload == "server" {
				time = "cpu_ns"
			}
			return sim.Nanos.Format(m[time]) + ", " + sim.Nanos.Format(m["pause_max_ns"])
		})
	}
	var heaps []string
	for x := 1.0; x <= 4; x += 0.5 {
		heaps = append(heaps, fmt.Sprint(x, "x"))
	}
	measured := runs(t, "fragmentation --set batch=512KiB --heap "+strings.Join(heaps, ","))
	rows.add("`fragmentation --set batch=512KiB`", func(c string) string {
		if i := slices.IndexFunc(measured[c], func(r experiment.Run) bool { return r.Status == sim.OK }); i >= 0 {
			return measured[c][i].Heap
		}
		return "more than " + heaps[len(heaps)-1]
	})
	return table(rows)
}
