package calibrate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
)

// String gives the result as tables, for people.
func (r *Result) String() string { return r.runsText() + "\n" + r.costsText() }

func (r *Result) runsText() string {
	titles := []string{"run", ">pauses", ">measured", ">fitted", ">error"}
	summary := fmt.Sprintf("Error in total pause time, as fitted: %s\n", r.Fitted)
	if r.LeftOut != nil {
		titles = append(titles, ">left out", ">error")
		summary += fmt.Sprintf("With each workload left out in turn: %s\n", r.LeftOut)
	} else {
		summary += "No workload can be left out, as there is only one. Add another to test the fit.\n"
	}
	for _, name := range slices.Sorted(maps.Keys(r.Borrowed)) {
		summary += texttable.Wrap(fmt.Sprintf("Without %s, the other workloads do not determine %s; its prediction takes that from the starting profile.",
			name, strings.Join(namesOf(r.Borrowed[name]), ", ")), "")
	}
	table := texttable.New(titles...)
	for _, run := range r.Runs {
		t := run.Total
		cells := []string{run.Name, strconv.Itoa(len(run.Pauses)), t.Measured.String(),
			t.Fitted.String(), fmt.Sprintf("%+.1f%%", 100*t.Error(t.Fitted)), t.LeftOut.String(), fmt.Sprintf("%+.1f%%", 100*t.Error(t.LeftOut))}
		table.Add(cells[:len(titles)]...)
		for _, why := range run.Pooled {
			summary += texttable.Clean(fmt.Sprintf("%s: %s, so only their sums are compared.", run.Name, why)) + "\n"
		}
	}
	return table.String() + "\n" + summary
}

// String gives the errors as percentages.
func (e Errors) String() string {
	return fmt.Sprintf("median %.1f%%, worst %.1f%%", 100*e.Median, 100*e.Worst)
}

func (r *Result) costsText() string {
	fitted, held := texttable.New("fitted cost", ">ns", ">standard error"), texttable.New("not determined", ">kept at ns", "why")
	var unexercised []string
	for w, v := range r.Costs {
		name, price := machine.Counters()[w].Name, nanosText(r.Profile.Costs[w].Time)
		switch v.Finding {
		case Determined:
			fitted.Add(name, price, nanosText(v.Spread))
		case Collinear:
			held.Add(name, price, "cannot be told apart from "+strings.Join(namesOf(v.With), ", "))
		case Slight:
			held.Add(name, price, "too little of this work to show")
		case Kept:
			held.Add(name, price, "the file says to keep it")
		case Unexercised:
			unexercised = append(unexercised, name)
		}
	}
	return fmt.Sprintf("%s\n%s\n%s", fitted, held,
		texttable.Wrap("Also kept, as no pause shows them: "+strings.Join(append(unexercised, "event"), ", ")+".", ""))
}

func nanosText(t machine.Picos) string { return strconv.FormatFloat(float64(t)/1000, 'f', -1, 64) }

func namesOf(kinds []machine.Work) (names []string) {
	for _, w := range kinds {
		names = append(names, machine.Counters()[w].Name)
	}
	return names
}

// Plot draws predicted against measured pauses, in the format of the path's
// extension. If it can, it predicts each from the other workloads alone.
func (r *Result) Plot(path string) error {
	title := "Pauses, as fitted"
	if r.LeftOut != nil {
		title = "Pauses, each predicted from the other workloads"
	}
	var points []report.Prediction
	for _, run := range r.Runs {
		for _, p := range run.Points {
			if r.LeftOut == nil {
				p.LeftOut = p.Fitted
			}
			points = append(points, report.Prediction{Series: run.Workload.Name, Measured: p.Measured, Predicted: p.LeftOut})
		}
	}
	return report.Calibration(path, title, points, report.Options{})
}

// A Document is a Result as JSON has it.
type Document struct {
	Format  string       `json:"format"`
	Fitted  Errors       `json:"fitted_error"`
	LeftOut *Errors      `json:"left_out_error"`
	Runs    []RunRecord  `json:"runs"`
	Costs   []CostRecord `json:"costs"`
}

// A RunRecord gives the total pause time of one run.
type RunRecord struct {
	Name      string       `json:"name"`
	Workload  string       `json:"workload"`
	Collector string       `json:"collector"`
	Pauses    int          `json:"pauses"`
	Measured  object.Nanos `json:"measured_ns"`
	Fitted    object.Nanos `json:"fitted_ns"`
	LeftOut   object.Nanos `json:"left_out_ns,omitempty"`
	Pooled    []string     `json:"pooled,omitempty"`
}

// A CostRecord gives one cost and its Verdict.
type CostRecord struct {
	Name    string   `json:"name"`
	Time    float64  `json:"time_ns"`
	Finding Finding  `json:"finding"`
	Spread  float64  `json:"standard_error_ns,omitempty"`
	With    []string `json:"collinear_with,omitempty"`
}

// Document gives the result for programs.
func (r *Result) Document() Document {
	d := Document{Format: "gcsim-fit/1", Fitted: r.Fitted, LeftOut: r.LeftOut}
	for _, run := range r.Runs {
		t := run.Total
		d.Runs = append(d.Runs, RunRecord{run.Name, run.Workload.Name, run.Collector.Text, len(run.Pauses), t.Measured, t.Fitted, t.LeftOut, run.Pooled})
	}
	for w, v := range r.Costs {
		d.Costs = append(d.Costs, CostRecord{machine.Counters()[w].Name, r.Profile.Costs[w].Nanos(), v.Finding, float64(v.Spread) / 1000, namesOf(v.With)})
	}
	return d
}
