package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/tune"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

type tuneFlags struct {
	maximize, minimize string
	limits             []string
	runs               count
	seed               count
}

func (a *app) tuneCommand() *cobra.Command {
	flags := tuneFlags{runs: 100, seed: 1}
	cmd := &cobra.Command{
		Use:   "tune WORKLOAD...",
		Short: "Search for the best collector, options and heap, within limits",
		Long: `Search collectors, their options and the heap size for the best value of one
metric (default: the highest throughput), within limits on others. heap_bytes may
be sought or limited like any metric.

-c narrows the collectors, and an option given there stays as it is. --heap lists
the sizes to choose from. With several workloads or seeds, the value is their
geometric mean, and each must meet the limits. If nothing does, the exit status is 1.

A run that ends before its collector has had to catch up with the garbage is too
short to show its steady state, and never wins.`,
		Example: `  gcsim tune server --maximize throughput --limit pause_max_ns=2ms --limit heap_bytes=256MiB
  gcsim tune app.yaml --minimize heap_bytes --limit scope.frame.p99_ns=16ms --runs 200
  gcsim tune gcbench -c generational --heap 3x --minimize pause_total_ns`,
		Args: someArguments("a workload"),
		RunE: func(cmd *cobra.Command, args []string) error {
			goal, err := flags.goal()
			if err != nil {
				return err
			}
			shippable := slices.DeleteFunc(slices.Clone(a.collectors), func(d *collectors.Definition) bool { return d.Baseline })
			s, err := a.loadStudy(cmd, study.Request{Workloads: args, Collectors: shippable.Names(), ByRuntime: true})
			if err != nil {
				return err
			}
			f, err := a.openFolder(s, uniqueName(args[0], fmt.Sprint(s.Command(), flags))+"-tune")
			if err != nil {
				return err
			}
			answer, err := a.search(cmd.Context(), s, tune.Question{Grid: &s.Grid, Goal: goal, Runs: int(flags.runs), Seed: uint64(flags.seed), MaySettle: !cmd.Flag("runs").Changed})
			if err != nil {
				return err
			}
			answer.Results.Command = flags.command(s, answer.Settled)
			return a.finishTuning(cmd.Context(), s, f, goal, answer)
		},
	}
	cmd.Flags().StringVar(&flags.maximize, "maximize", "", "the `METRIC` to make greatest")
	cmd.Flags().StringVar(&flags.minimize, "minimize", "", "the `METRIC` to make least")
	cmd.Flags().StringArrayVar(&flags.limits, "limit", nil, "a limit, `METRIC=VALUE`, to be no worse than; or with <= or >= in quotes; repeated or comma-separated")
	cmd.Flags().Var(&flags.runs, "runs", "make at most `N` runs; without this, a long search may end once throughput is near 1")
	cmd.Flags().Var(&flags.seed, "search-seed", "seed `N` for the search's own choices")
	a.addFlags(cmd, study.All&^study.Against)
	return cmd
}

// search shows the best value so far as it goes. If it is interrupted, it prints the trials that it has.
func (a *app) search(ctx context.Context, s *study.Study, q tune.Question) (*tune.Answer, error) {
	runner, unit := a.runner(s), "runs"
	runner.Progress = func(done, total int) { a.meter.count(unit, done, total) }
	q.Leader = func(best *tune.Trial) {
		if best.Meets() {
			unit = "runs, best " + q.Goal.Metric.Unit.Format(best.Value)
		}
	}
	answer, err := tune.Search(ctx, runner, q)
	if err != nil && ctx.Err() != nil && answer != nil && len(answer.Trials) > 0 && s.Format == "table" {
		a.clearProgress()
		a.printTrials(s, q.Goal, answer)
		a.printNotes([]string{"The search was interrupted, so these are only the best so far."})
	}
	return answer, err
}

func (f tuneFlags) goal() (g tune.Goal, err error) {
	if f.maximize != "" && f.minimize != "" {
		return g, errors.New("give one of --maximize and --minimize, and make the other a --limit")
	}
	g.Maximize = f.minimize == ""
	if g.Metric, err = experiment.FindMetric(cmp.Or(f.minimize, f.maximize, "throughput")); err != nil {
		return g, err
	}
	for _, list := range f.limits {
		texts := strings.Split(list, ",")
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.ContainsAny(text, "<=>") }) {
			texts = []string{list} // the comma is in a scope's name, or in a number
		}
		for _, text := range texts {
			l, err := tune.ParseLimit(text)
			if err != nil {
				return g, fmt.Errorf("--limit: %w", err)
			}
			g.Limits = append(g.Limits, l)
		}
	}
	return g, nil
}

// command repeats the search.
func (f tuneFlags) command(s *study.Study, settled bool) string {
	words := []string{"gcsim", "tune", "--maximize", cmp.Or(f.maximize, "throughput"), "--runs", f.runs.String(), "--search-seed", f.seed.String()}
	if f.minimize != "" {
		words[2], words[3] = "--minimize", f.minimize
	}
	if settled { // with --runs, the repeat would not end early
		words = slices.Delete(words, 4, 6)
	}
	for _, l := range f.limits {
		words = append(words, "--limit", l)
	}
	return shellescape.QuoteCommand(words) + strings.TrimPrefix(s.Command(), "gcsim run")
}

func trialFlags(t *tune.Trial) string {
	return shellescape.QuoteCommand([]string{"-c", t.Collector, "--heap", experiment.Heap{Bytes: t.Heap}.String()})
}

func (a *app) finishTuning(ctx context.Context, s *study.Study, f folder, goal tune.Goal, answer *tune.Answer) (err error) {
	plot := ""
	if f.dir != "" {
		if err := answer.Results.Save(f.path(experiment.ResultsName)); err != nil {
			return err
		}
		if s.Report.Exports != nil || s.Report.Plots != nil {
			if err := f.draw(ctx, s, answer.Results); err != nil {
				return err
			}
		}
		if plot, err = drawTrials(s, f, goal, answer.Trials); err != nil {
			return err
		}
	}
	a.clearProgress()
	switch s.Format {
	case "table":
		a.printTrials(s, goal, answer)
		if best := answer.Trials[0]; best.Meets() {
			err = a.printRanges(ctx, s, best.Runs)
		}
	case "json":
		err = a.printJSON(tuningDocument(s, goal, answer))
	default:
		err = a.print(s.Format, answer.Results)
	}
	a.mention(s, f, plot)
	if err = cmp.Or(err, brokenCollectors(answer.Results.Runs)); err == nil && !answer.Trials[0].Meets() {
		err = statusError{exitCheckFailed, errors.New("nothing that was tried meets the limits in a steady state")}
	}
	return err
}

// drawTrials plots the goal against what it is traded for: the first limit, or else the heap.
func drawTrials(s *study.Study, f folder, goal tune.Goal, trials []*tune.Trial) (name string, err error) {
	x, _ := experiment.FindMetric("heap_bytes")
	if i := slices.IndexFunc(goal.Limits, func(l tune.Limit) bool { return l.Metric != goal.Metric && l.Metric != x }); i >= 0 {
		x = goal.Limits[i].Metric
	} else if x == goal.Metric {
		x, _ = experiment.FindMetric("throughput")
	}
	y := goal.Metric
	if y.Better = sim.Lower; goal.Maximize {
		y.Better = sim.Higher
	}
	var points []report.Point
	for _, t := range trials {
		if t.Problem == "" {
			points = append(points, report.Point{Label: t.Collector + " in " + t.Heap.String(), X: t.Mean(x).Float(), Y: t.Value.Float(), Missed: !t.Meets()})
		}
	}
	if err := os.MkdirAll(f.path("plots"), 0o777); err != nil {
		return "", err
	}
	for _, format := range plotFormats(s) {
		name = "plots/pareto." + format
		if err := report.Pareto(f.path(name), x, y, points, s.Report); err != nil {
			return "", err
		}
	}
	return name, nil
}

// leaders picks the first few trials and the best of each other collector, as
// the neighbours of the winner alone would say little.
func leaders(trials []*tune.Trial) []*tune.Trial {
	const neighbours = 3
	var chosen []*tune.Trial
	seen := map[string]bool{}
	for i, t := range trials {
		if name, _, _ := strings.Cut(t.Collector, ":"); i < neighbours || !seen[name] {
			chosen, seen[name] = append(chosen, t), true
		}
	}
	return chosen
}

// tied reports whether a trial meets the limits, and is behind the best by less than the measured error.
func tied(goal tune.Goal, best, t *tune.Trial) bool {
	x, y := best.Value.Float(), t.Value.Float()
	margin := report.Margin(goal.Metric, best.Collector, t.Collector)
	return t != best && t.Meets() && margin > 1 && (x == y || max(x, y) < margin*min(x, y))
}

// tiedRivals names the other collectors that have a trial which is tied.
func tiedRivals(goal tune.Goal, trials []*tune.Trial) (names []string) {
	winner, _, _ := strings.Cut(trials[0].Collector, ":")
	for _, t := range trials {
		if name, _, _ := strings.Cut(t.Collector, ":"); name != winner && tied(goal, trials[0], t) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (a *app) printTrials(s *study.Study, goal tune.Goal, answer *tune.Answer) {
	aim, header := "lowest", []string{">" + goal.Metric.Name}
	if goal.Maximize {
		aim = "highest"
	}
	aim += " " + goal.Metric.Name
	for i, l := range goal.Limits {
		aim, header = aim+[]string{" with ", ", "}[min(i, 1)]+l.String(), append(header, ">"+l.Metric.Name)
	}
	best := answer.Trials[0]
	fmt.Fprintf(a.stdout, "Sought the %s, in %d runs.\n\n", texttable.Clean(aim), len(answer.Results.Runs))
	switch {
	case best.Meets():
		fmt.Fprintf(a.stdout, "The winner:\n\n  %s\n\n", trialFlags(best))
		if flags := realFlags(s, best.Collector, best.Heap); flags != "" {
			fmt.Fprintf(a.stdout, "As real flags:\n\n  %s\n\n", flags)
		}
		if rivals := tiedRivals(goal, answer.Trials); rivals != nil {
			fmt.Fprintln(a.stdout, texttable.Wrap(fmt.Sprintf("It ties with %s: its lead is less than %.2f×, gcsim's median error against real collectors (gcsim validate).",
				strings.Join(rivals, ", "), report.Margin(goal.Metric, append(rivals, best.Collector)...)), ""))
		}
	case best.Problem == "":
		fmt.Fprintf(a.stdout, "Nothing meets the limits. The nearest miss:\n\n  %s\n\n", trialFlags(best))
	case best.TooShort:
		fmt.Fprint(a.stdout, "There is no winner: no trial that finished shows its steady state. Lengthen the workload, or allow smaller heaps.\n\n")
	default:
		fmt.Fprint(a.stdout, "Nothing meets the limits: no trial finished soundly.\n\n")
	}
	table := texttable.New(append(header, "flags")...)
	for _, t := range leaders(answer.Trials) {
		row, flags := slices.Repeat([]string{"-"}, len(header)), trialFlags(t)
		if t.Problem == "" {
			row[0] = goal.Metric.Unit.Format(t.Value)
			for i, l := range goal.Limits {
				row[1+i] = l.Metric.Unit.Format(t.Worst[i])
			}
		}
		if !t.Meets() {
			flags += "  # " + cmp.Or(t.Problem, "misses a limit")
		} else if tied(goal, best, t) {
			flags += "  # a tie"
		}
		table.Add(append(row, flags)...)
	}
	fmt.Fprint(a.stdout, table)
	a.printNotes(tuningNotes(answer))
}

// tuningNotes says what a reader must know to trust the best trial.
func tuningNotes(answer *tune.Answer) (notes []string) {
	for _, t := range answer.Results.Traces {
		notes = append(notes, t.Notes...)
	}
	for _, r := range answer.Trials[0].Runs {
		if notes = append(notes, r.Notes...); r.From != "" {
			notes = append(notes, fmt.Sprintf("%s is measured from the label %s.", r.Workload, r.From))
		}
	}
	if answer.Settled {
		notes = append(notes, fmt.Sprintf("The search ended early: throughput is near 1, and the last %d trials gained under 0.1%%. With --runs N it makes all N.", tune.Patience))
	}
	if answer.Whole {
		notes = append(notes, "The workload is judged as the whole run. A program that runs on for longer may collect more.")
	}
	short := slices.DeleteFunc(slices.Clone(answer.Trials), func(t *tune.Trial) bool { return !t.TooShort })
	if len(short) > 0 && answer.Trials[0].Problem == "" {
		notes = append(notes, fmt.Sprintf("%d of %d trials were too short to rank. With a longer workload, one of them may do better.", len(short), len(answer.Trials)))
	}
	return notes
}

type tuning struct {
	Format  string       `json:"format"`
	Command string       `json:"command"`
	Trials  []tunedTrial `json:"trials"` // best first
}

type tunedTrial struct {
	Flags     string       `json:"flags"`
	RealFlags string       `json:"real_flags,omitempty"`
	Collector string       `json:"collector"`
	Heap      object.Bytes `json:"heap_bytes"`
	Meets     bool         `json:"meets_limits"`
	Problem   string       `json:"problem,omitempty"`
	TooShort  bool         `json:"too_short,omitempty"`
	Tied      bool         `json:"tied_with_best,omitempty"`
	Value     sim.Value    `json:"value"`
	Worst     sim.Metrics  `json:"limited"`
}

func tuningDocument(s *study.Study, goal tune.Goal, answer *tune.Answer) tuning {
	doc := tuning{Format: "gcsim-tune/1", Command: answer.Results.Command}
	for _, t := range answer.Trials {
		worst := sim.Metrics{}
		for i, v := range t.Worst {
			worst[goal.Limits[i].Metric.Name] = v
		}
		doc.Trials = append(doc.Trials, tunedTrial{trialFlags(t), realFlags(s, t.Collector, t.Heap), t.Collector, t.Heap, t.Meets(), t.Problem, t.TooShort, tied(goal, answer.Trials[0], t), t.Value, worst})
	}
	return doc
}
