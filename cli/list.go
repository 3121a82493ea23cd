package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/studies"
	"github.com/gcsim-project/gcsim/workload"
)

// A topic is one part of gcsim list.
type topic struct {
	name string
	list func() error
	// show prints one of the things that names lists.
	names func() []string
	show  func(name string) error
}

func (a *app) topics() []topic {
	profiles := func() (names []string) { // on demand, as it parses them all
		for _, p := range sim.StockProfiles() {
			names = append(names, p.Name)
		}
		return append(names, "default")
	}
	source := func(find func(string) ([]byte, bool)) func(string) error {
		return func(name string) error {
			text, _ := find(name)
			_, err := a.stdout.Write(text)
			return err
		}
	}
	return []topic{
		{"scenarios", a.listScenarios, scenarios.Names, source(scenarios.Source)},
		{"collectors", a.listCollectors, a.collectors.Names, a.showCollector},
		{"studies", a.listStudies, studies.Names, source(studies.Source)},
		{"metrics", a.listMetrics, func() []string { return nil }, nil},
		{"costs", a.listCosts, profiles, func(name string) error { return sim.StockProfile(name).Write(a.stdout) }},
	}
}

func (a *app) listCommand() *cobra.Command {
	topics := a.topics()
	var names []string
	for _, t := range topics {
		names = append(names, t.name)
	}
	return &cobra.Command{
		Use:   "list [" + strings.Join(names, "|") + "] [NAME]",
		Short: "List scenarios, collectors, studies, metrics and cost profiles",
		Long: `List the stock scenarios with their parameters, the collectors with their options,
the stock studies, the metrics and the cost profiles. Given the NAME of a scenario,
study or cost profile, print its file, to copy and edit.`,
		Example: `  gcsim list
  gcsim list collectors generational
  gcsim list scenarios server > mine.yaml
  gcsim list costs default > costs.yaml`,
		Args:      cobra.MaximumNArgs(2),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				for _, t := range topics {
					fmt.Fprintf(a.stdout, "%s\n\n", strings.ToUpper(t.name))
					if err := t.list(); err != nil {
						return err
					}
				}
				return nil
			}
			word := strings.ToLower(args[0])
			i, owner := slices.Index(names, word), slices.IndexFunc(topics, func(t topic) bool { return slices.Contains(t.names(), word) })
			switch {
			case i < 0 && owner >= 0 && len(args) == 1:
				return topics[owner].show(word)
			case i < 0:
				return input.Unknown("topic", args[0], names)
			case len(args) == 1:
				return topics[i].list()
			case !slices.Contains(topics[i].names(), strings.ToLower(args[1])):
				return input.Unknown("name", args[1], topics[i].names())
			}
			return topics[i].show(strings.ToLower(args[1]))
		},
	}
}

// entry prints a name, what it is, and a table of its settings.
func (a *app) entry(name, about string, settings [][2]string) {
	fmt.Fprint(a.stdout, texttable.Wrap(name+": "+about, "  "))
	for _, s := range settings {
		const column = "                            "
		help := texttable.Wrap(strings.Repeat("x", len(column)-1)+" "+s[1], column)[len(column)-1:]
		fmt.Fprintf(a.stdout, "%s\n", strings.TrimRight(fmt.Sprintf("    %-23s%s", s[0], help), " \n"))
	}
	fmt.Fprintln(a.stdout)
}

func (a *app) listScenarios() error {
	for _, name := range scenarios.Names() {
		s, err := workload.Stock(name)
		if err != nil {
			return err
		}
		var params [][2]string
		for _, p := range s.Params {
			params = append(params, [2]string{p.Name + "=" + p.Default, p.Help})
		}
		a.entry(name, s.About, params)
	}
	return nil
}

func optionRows(options []collectors.Option) (rows [][2]string) {
	for _, o := range options {
		help := o.Help
		if o.Type == collectors.Choice {
			help = strings.Join(o.Choices, "|") + ": " + help
		}
		rows = append(rows, [2]string{o.Name + "=" + cmp.Or(o.Default, "("+string(o.Type)+")"), help})
	}
	return rows
}

func (a *app) listCollectors() error {
	for _, d := range a.collectors {
		a.entry(d.Name, d.About, optionRows(d.Options))
	}
	a.entry("(any collector)", "These options are on every collector.", optionRows(collectors.CommonOptions()))
	return nil
}

func (a *app) showCollector(name string) error {
	spec, err := a.collectors.Parse(name)
	if err == nil {
		a.entry(name, spec.Definition.About, optionRows(spec.Definition.AllOptions()))
	}
	return err
}

func (a *app) listStudies() error {
	for _, name := range studies.Names() {
		about, err := study.StockAbout(name)
		if err != nil {
			return err
		}
		a.entry(name, about, nil)
	}
	return nil
}

func (a *app) listMetrics() error {
	better := map[sim.Direction]string{sim.Lower: "lower", sim.Higher: "higher"}
	table := texttable.New("metric", "better", "meaning")
	metrics := sim.AllMetrics()
	for _, rank := range []string{"p50", "p99", "max"} {
		m, _ := sim.LookupMetric("scope.NAME." + rank + "_ns")
		metrics = append(metrics, m)
	}
	for _, m := range metrics {
		table.Add(m.Name, better[m.Better], m.Help)
	}
	fmt.Fprintln(a.stdout, table)
	return nil
}

func (a *app) listCosts() error {
	for _, p := range sim.StockProfiles() {
		table := texttable.New(p.Name, ">ns each", "basis", "source")
		for _, e := range p.Entries() {
			table.Add(e.Name, strconv.FormatFloat(e.Nanos(), 'f', -1, 64), e.Basis(), e.Source)
		}
		fmt.Fprintln(a.stdout, table)
	}
	return nil
}
