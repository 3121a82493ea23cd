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
func (r *Result) String() string {
	text := r.runsText("pauses", "total pause time", r.Fitted, r.LeftOut, func(o Outcome) Point { return o.Total }) +
		r.runsText("", "elapsed time", r.ElapsedFitted, r.ElapsedLeftOut, func(o Outcome) Point { return o.Elapsed })
	var notes string
	if len(r.Without) == 0 {
		notes = "No workload can be left out, as there is only one. Add another to test the fit.\n"
	}
	for _, name := range slices.Sorted(maps.Keys(r.Borrowed)) {
		notes += texttable.Wrap(fmt.Sprintf("Without %s, the other workloads do not determine %s; its prediction takes that from the starting profile.",
			name, strings.Join(namesOf(r.Borrowed[name]), ", ")), "")
	}
	for _, run := range r.Runs {
		for _, why := range run.Pooled {
			notes += texttable.Clean(fmt.Sprintf("%s: %s, so only their sums are compared.", run.Name, why)) + "\n"
		}
	}
	return strings.TrimSuffix(text, "\n") + notes + "\n" + r.costsText()
}

// runsText compares one time of each run that has it. A column of pauses is shown if it has a title.
func (r *Result) runsText(pauses, what string, fitted, leftOut *Errors, point func(Outcome) Point) string {
	if fitted == nil {
		return ""
	}
	titles := []string{"run", ">" + pauses, ">measured", ">fitted", ">error"}
	summary := fmt.Sprintf("Error in %s, as fitted: %s\n", what, fitted)
	if leftOut != nil {
		titles = append(titles, ">left out", ">error")
		summary += fmt.Sprintf("With each workload left out in turn: %s\n", leftOut)
	}
	table := texttable.New(titles...)
	for _, run := range r.Runs {
		t := point(run)
		cells := []string{run.Name, "", t.Measured.String(),
			t.Fitted.String(), fmt.Sprintf("%+.1f%%", 100*t.Error(t.Fitted)), t.LeftOut.String(), fmt.Sprintf("%+.1f%%", 100*t.Error(t.LeftOut))}
		if pauses != "" && run.Pauses != nil {
			cells[1] = strconv.Itoa(len(run.Pauses))
		}
		if t.Measured > 0 {
			table.Add(cells[:len(titles)]...)
		}
	}
	return table.String() + "\n" + summary + "\n"
}

// String gives the errors as percentages.
func (e Errors) String() string {
	return fmt.Sprintf("median %.1f%%, worst %.1f%%", 100*e.Median, 100*e.Worst)
}

func (r *Result) costsText() string {
	fitted, held := texttable.New("fitted cost", ">ns", ">standard error"), texttable.New("not determined", ">left at ns", "why")
	var unexercised []string
	for _, w := range kinds() {
		v, name, price := r.Costs[w], nameOf(w), nanosText(entry(r.Profile, w).Time)
		switch v.Finding {
		case Determined:
			fitted.Add(name, price, nanosText(v.Spread))
		case Collinear:
			held.Add(name, price, "inseparable from "+strings.Join(namesOf(v.With), ", "))
		case Slight:
			held.Add(name, price, "too little of this work to show")
		case Kept:
			held.Add(name, price, "the file says to keep it")
		case Unexercised:
			unexercised = append(unexercised, name)
		}
	}
	return fmt.Sprintf("%s\n%s\n%s", fitted, held,
		texttable.Wrap("Not fitted, as no run shows them: "+strings.Join(unexercised, ", ")+".", ""))
}

func nanosText(t machine.Picos) string { return strconv.FormatFloat(float64(t)/1000, 'f', -1, 64) }

// Plot draws predicted against measured times, in the format of the path's
// extension. If it can, it predicts each from the other workloads alone.
func (r *Result) Plot(path string) error {
	title := "Times, as fitted"
	if len(r.Without) > 0 {
		title = "Times, each predicted from the other workloads"
	}
	var points []report.Prediction
	for _, run := range r.Runs {
		all := run.Points
		if run.Elapsed.Measured > 0 {
			all = append(slices.Clip(all), run.Elapsed)
		}
		for _, p := range all {
			if len(r.Without) == 0 {
				p.LeftOut = p.Fitted
			}
			points = append(points, report.Prediction{Series: run.Workload.Name, Measured: p.Measured, Predicted: p.LeftOut})
		}
	}
	return report.Calibration(path, title, points, report.Options{})
}

// A Document is a Result as JSON has it.
type Document struct {
	Format         string       `json:"format"`
	Fitted         *Errors      `json:"fitted_error"`
	LeftOut        *Errors      `json:"left_out_error"`
	ElapsedFitted  *Errors      `json:"elapsed_fitted_error,omitempty"`
	ElapsedLeftOut *Errors      `json:"elapsed_left_out_error,omitempty"`
	Runs           []RunRecord  `json:"runs"`
	Costs          []CostRecord `json:"costs"`
}

// A RunRecord gives the total pause time of one run, and its elapsed time.
type RunRecord struct {
	Name      string       `json:"name"`
	Workload  string       `json:"workload"`
	Collector string       `json:"collector"`
	Pauses    int          `json:"pauses"`
	Measured  object.Nanos `json:"measured_ns"`
	Fitted    object.Nanos `json:"fitted_ns"`
	LeftOut   object.Nanos `json:"left_out_ns,omitempty"`
	Pooled    []string     `json:"pooled,omitempty"`
	Elapsed   *Point       `json:"elapsed,omitempty"`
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
	d := Document{Format: "gcsim-fit/1", Fitted: r.Fitted, LeftOut: r.LeftOut, ElapsedFitted: r.ElapsedFitted, ElapsedLeftOut: r.ElapsedLeftOut}
	for _, run := range r.Runs {
		t := run.Total
		d.Runs = append(d.Runs, RunRecord{run.Name, run.Workload.Name, run.Collector.Text, len(run.Pauses), t.Measured, t.Fitted, t.LeftOut, run.Pooled, nil})
		if run.Elapsed.Measured > 0 {
			d.Runs[len(d.Runs)-1].Elapsed = &run.Elapsed
		}
	}
	for _, w := range kinds() {
		v := r.Costs[w]
		d.Costs = append(d.Costs, CostRecord{nameOf(w), entry(r.Profile, w).Nanos(), v.Finding, float64(v.Spread) / 1000, namesOf(v.With)})
	}
	return d
}
