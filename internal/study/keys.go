package study

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

// A Group is a set of flags that a command may take.
type Group uint

// The groups.
const (
	OneTrace   Group = 1 << iota // --seed, --set, --hints, --flip-hints
	ManyTraces                   // --seeds
	Replays                      // -c, --ignore-hints, --from, --cores, --costs, --thrashing, --verify
	Heaps                        // --heap
	Machine                      // -j, --memory
	Printing                     // --format
	Folder                       // -o, --no-report, --plot-format, --plot-width
	Exports                      // --plot, --export
	Against                      // --against

	All = Against<<1 - 1
)

// Formats lists what --format takes. The first is the default.
var Formats = []string{"table", "json", "csv", "benchstat"}

const (
	mostCores     = 4096
	mostThrashing = 1e6
)

// A key declares one setting.
type key struct {
	name, flag, short string
	arg               string // empty for a switch
	group             Group
	help              string
	list              bool
	// needsEntry refuses an empty list.
	needsEntry bool
	// form is how one value is written. A switch has none.
	form *yamlfile.Form
	// merges makes flags add to the file's values, where others replace them.
	merges bool
	// join, if set, regroups a list's entries.
	join  func([]value) []value
	apply func(*Study, value) error
}

// keys are read in this order. Workloads go first, as parameters are checked against them.
var keys = []key{
	{name: "workloads", list: true, apply: (*Study).addWorkload,
		form: nameForm, needsEntry: true,
		help: "stock scenarios, scenario files and traces"},
	{name: "collectors", flag: "collector", short: "c", arg: "NAME[:key=value...]", group: Replays, list: true, apply: (*Study).addCollectors,
		form: collectorForm, needsEntry: true,
		help: "collectors, repeated or comma-separated; 'key=a|b' runs each value"},
	{name: "heap", flag: "heap", arg: "LIST", group: Heaps, list: true, apply: (*Study).addHeaps,
		form: heapForm, needsEntry: true,
		help: "sizes (64MiB), multiples of the peak live bytes (3x) or of the least heap in which a collector finishes (2xmin), or ranges (1.5x..6x, 2x..8x/5)"},
	{name: "against", flag: "against", arg: "LOG", group: Against, list: true, apply: (*Study).addLog,
		form: nameForm, needsEntry: true,
		help: "a GC log, or its rotated files, to show predicted against logged; its collector, heap and cores are the defaults"},
	{name: "set", flag: "set", arg: "key=value", group: OneTrace, merges: true, apply: (*Study).addParams,
		form: paramForm,
		help: "a scenario's parameter; key=a,b runs each value, and WORKLOAD.key narrows it"},
	{name: "seed", flag: "seed", arg: "N", group: OneTrace, apply: (*Study).setSeed,
		form: seedForm,
		help: "the first seed (default: the scenario's, or 1)"},
	{name: "seeds", flag: "seeds", arg: "N", group: ManyTraces,
		form:  countForm(experiment.MaxRuns),
		help:  "how many seeds (default 1)",
		apply: func(s *Study, v value) error { return setCount(&s.Seeds, v, experiment.MaxRuns) }},
	{name: "hints", flag: "hints", arg: "FILE", group: OneTrace, apply: (*Study).setHints,
		form: nameForm,
		help: "hints by class or site, laid over the workload"},
	{name: "flip-hints", flag: "flip-hints", arg: "LIST", group: OneTrace, list: true, apply: (*Study).addFlip,
		form: shareForm,
		help: "shares of the hints to make wrong, such as 0,5%,20%"},
	{name: "ignore-hints", flag: "ignore-hints", arg: "LIST", group: Replays, list: true, join: joinIgnores, apply: (*Study).addIgnore,
		form: wordsForm(",+", ignoreWords()),
		help: "adjectives to keep from the collector, or all; with none in the list, each entry is run apart"},
	{name: "from", flag: "from", arg: "LABEL|start", group: Replays, apply: (*Study).setFrom,
		form: nameForm,
		help: "measure times, pauses and latencies only after this label (default: the scenario's from, or the start)"},
	{name: "cores", flag: "cores", arg: "N", group: Replays,
		form:  countForm(mostCores),
		help:  fmt.Sprintf("the simulated cores that the program and the collector share (default: %d, or the program's threads if more)", sim.DefaultCores),
		apply: func(s *Study, v value) error { return setCount(&s.Cores, v, mostCores) }},
	{name: "costs", flag: "costs", arg: "NAME-OR-FILE", group: Replays, apply: (*Study).setCosts,
		form: nameForm,
		help: "the cost profile"},
	{name: "thrashing", flag: "thrashing", arg: "N", group: Replays,
		form:  countForm(mostThrashing),
		help:  fmt.Sprintf("stop a run when, over a stretch of pauses, the collector takes N times the program's own time (default %d: 98%% of all time)", sim.DefaultThrashing),
		apply: func(s *Study, v value) error { return setCount(&s.Thrashing, v, mostThrashing) }},
	{name: "verify", flag: "verify", group: Replays,
		help:  "add the costly checks of the heap after each collection",
		apply: func(s *Study, v value) error { s.Verify = v.text == "true"; return nil }},
	{name: "jobs", flag: "jobs", short: "j", arg: "N", group: Machine,
		form:  countForm(mostCores),
		help:  "runs at once (default: all of this machine's cores)",
		apply: func(s *Study, v value) error { return setCount(&s.Jobs, v, mostCores) }},
	{name: "memory", flag: "memory", arg: "SIZE", group: Machine, apply: (*Study).setMemory,
		form: memoryForm,
		help: "host memory for the runs at once (default: half of the machine's)"},
	{name: "print", flag: "format", arg: strings.Join(Formats, "|"), group: Printing, apply: (*Study).setFormat,
		form: &yamlfile.Form{Words: Formats},
		help: "what goes to standard output (default table)"},
	{name: "out", flag: "out", short: "o", arg: "DIR", group: Folder, apply: (*Study).setOut,
		form: nameForm,
		help: "where results and plots go (default: under gcsim-out/)"},
	{name: "no-report", flag: "no-report", group: Folder,
		help:  "write no folder",
		apply: func(s *Study, v value) error { s.NoReport = v.text == "true"; return nil }},
	{name: "plot-format", flag: "plot-format", arg: "LIST", group: Folder, list: true,
		form: wordsForm(",", report.Formats()),
		help: "formats of the plots: " + strings.Join(report.Formats(), ", ") + " (default svg)",
		apply: func(s *Study, v value) error {
			s.Report.Formats = append(s.Report.Formats, strings.ToLower(v.text))
			return s.Report.Check()
		}},
	{name: "plot-width", flag: "plot-width", arg: "WIDTH", group: Folder,
		form:  widthForm,
		help:  "the plots' width, such as 8.5cm, 3.3in or 240pt",
		apply: func(s *Study, v value) error { s.Report.Width = v.text; return s.Report.Check() }},
	{name: "plot", flag: "plot", arg: "METRIC", group: Exports, list: true, apply: (*Study).addPlot,
		form: nameForm,
		help: "metrics that get a figure of their own, repeated or comma-separated"},
	{name: "export", flag: "export", arg: "LIST", group: Exports, list: true,
		form: wordsForm(",", report.Exports()),
		help: "further files to write: " + strings.Join(report.Exports(), ", "),
		apply: func(s *Study, v value) error {
			s.Report.Exports = append(s.Report.Exports, strings.ToLower(v.text))
			return s.Report.Check()
		}},
}
