package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/sim"
)

// Summary gives the verdict in one sentence.
func (v *Verdict) Summary() string {
	if n := v.Failures(); n > 0 {
		return fmt.Sprintf("The gate failed: %d of %d runs.", n, len(v.Cases))
	} else if !v.Passed() {
		return "The gate failed: a budget judges no run."
	}
	return fmt.Sprintf("The gate passed: %d of %[1]d runs.", len(v.Cases))
}

// notable returns the cases that have something to say, failures first.
func (v *Verdict) notable() []Case {
	var failed, moved []Case
	for _, c := range v.Cases {
		if c.Failed() {
			failed = append(failed, c)
		} else if c.lines() != nil {
			moved = append(moved, c)
		}
	}
	return slices.Concat(failed, moved)
}

func mark(failed bool) string {
	if failed {
		return "FAIL"
	}
	return "ok"
}

// cells gives the metric, its two figures, the change and the budget.
func (m Move) cells() []string {
	unit, change := m.Budget.Metric.Unit, ""
	show := func(v sim.Value) string {
		if v.IsNull() {
			return "none"
		}
		if m.OverBand && unit == sim.Count {
			return fmt.Sprintf("%.2f", v.Float())
		}
		return unit.Format(v)
	}
	if before := m.Before.Float(); before != 0 && !m.Now.IsNull() {
		change = fmt.Sprintf("%+.2f%%", 100*(m.Now.Float()-before)/before)
	}
	budget := m.Budget.String()
	if m.Noise > 0 {
		budget += fmt.Sprintf("; noise: %.1f%%", 100*m.Noise)
	}
	return []string{m.Budget.Metric.Name, show(m.Before), show(m.Now), change, budget}
}

func (c Case) lines() []string {
	var lines []string
	if c.Problem != "" {
		lines = append(lines, c.Problem)
	}
	for _, m := range c.Moves {
		cells := m.cells()
		lines = append(lines, fmt.Sprintf("%-4s %s: %s -> %s (budget: %s)", mark(m.Failed), cells[0], cells[1], strings.TrimSpace(cells[2]+" "+cells[3]), cells[4]))
	}
	if c.Note != "" {
		lines = append(lines, c.Note)
	}
	return lines
}

// WriteText writes what moved, and why, for a terminal or a log.
func (v *Verdict) WriteText(w io.Writer) error {
	var b strings.Builder
	for _, c := range v.notable() {
		fmt.Fprintf(&b, "%-4s %s\n", mark(c.Failed()), texttable.Clean(c.Run))
		for _, line := range c.lines() {
			fmt.Fprintf(&b, "     %s\n", texttable.Clean(line))
		}
		b.WriteString("\n")
	}
	for _, line := range slices.Concat(v.Changes, v.Idle, []string{v.Summary()}) {
		fmt.Fprintln(&b, texttable.Clean(line))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// markdownCases keeps a summary within what GitHub shows.
const markdownCases = 200

var markdownSyntax = lazy.Regexp("[\\\\`*\\[\\]|~#!$@]|\\b_+|_+\\b|://")

// markdown keeps text from being read as Markdown, HTML, a link or a mention.
func markdown(text string) string {
	text = markdownSyntax().ReplaceAllStringFunc(texttable.Clean(text), func(syntax string) string {
		return strings.Join(append([]string{""}, strings.Split(syntax, "")...), `\`)
	})
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

// WriteMarkdown writes a summary for a CI job's page or a pull request.
func (v *Verdict) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## gcsim check\n\n**%s**\n", v.Summary())
	for _, change := range slices.Concat(v.Idle, v.Changes) {
		fmt.Fprintf(&b, "\n%s\n", markdown(change))
	}
	cases := v.notable()
	for _, c := range cases[:min(len(cases), markdownCases)] {
		fmt.Fprintf(&b, "\n### %s: %s\n", mark(c.Failed()), markdown(c.Run))
		if c.Problem != "" {
			fmt.Fprintf(&b, "\n%s\n", markdown(c.Problem))
		}
		if len(c.Moves) > 0 {
			b.WriteString("\n| | metric | baseline | now | change | budget |\n|---|---|--:|--:|--:|---|\n")
		}
		for _, m := range c.Moves {
			b.WriteString("| " + mark(m.Failed))
			for _, cell := range m.cells() {
				b.WriteString(" | " + markdown(cell))
			}
			b.WriteString(" |\n")
		}
		if c.Note != "" {
			fmt.Fprintf(&b, "\n%s\n", markdown(c.Note))
		}
	}
	if len(cases) > markdownCases {
		fmt.Fprintf(&b, "\nThe log has %d more runs.\n", len(cases)-markdownCases)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"` // always 0, but Jenkins requires it
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes JUnit XML, with a test case for each run, and for each budget that judged none.
func (v *Verdict) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "gcsim check", Tests: len(v.Cases) + len(v.Idle), Failures: v.Failures() + len(v.Idle), Output: strings.Join(v.Changes, "\n")}
	for _, c := range v.Cases {
		test := junitCase{Class: c.Workload, Name: c.Run, Output: strings.Join(c.lines(), "\n")}
		if c.Failed() {
			failures := Case{Problem: c.Problem, Moves: slices.DeleteFunc(slices.Clone(c.Moves), func(m Move) bool { return !m.Failed })}
			test.Failure, test.Output = &junitFailure{failures.lines()[0], test.Output}, ""
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, idle := range v.Idle {
		suite.Cases = append(suite.Cases, junitCase{Class: "budgets", Name: idle, Failure: &junitFailure{idle, idle}})
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
