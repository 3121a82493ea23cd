// Package validate compares gcsim with real collectors.
//
// The twins are stock scenarios that were also written as C, Java and Go programs,
// which make the same objects, loads and stores. measured.csv has their times under
// real collectors; docs/fidelity.md says how those were taken.
package validate

import (
	"cmp"
	"embed"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

//go:embed measured.csv
var measured string

//go:embed profiles
var profiles embed.FS

// A Row is one real run: the medians of its rounds.
type Row struct {
	Workload  string `json:"workload"` // a stock scenario
	Runtime   string `json:"runtime"`  // c, jvm or go
	Collector string `json:"collector"`
	GOGC      int64  `json:"gogc,omitempty"` // 0 but for Go
	// StandIn is the collector of gcsim that stands for the real one, as -c takes it.
	StandIn string `json:"stand_in"`
	// Heap is that of the replay. Go had no limit, and gets one that it never reaches.
	Heap object.Bytes `json:"heap_bytes"`
	// Failed says that the real run was out of memory or of time, and has no figures.
	Failed bool `json:"-"`

	Elapsed    object.Nanos `json:"elapsed_ns"`
	CPU        object.Nanos `json:"cpu_ns"`
	PauseTotal object.Nanos `json:"pause_total_ns"`
	PauseMax   object.Nanos `json:"pause_max_ns"`
	// These count a log's lines, so Serial's Young includes skipped attempts.
	Young  int64 `json:"young"`
	Full   int64 `json:"full"`
	Cycles int64 `json:"cycles"`
}

const (
	twins       = "twins/"
	unboundHeap = 1024 // MiB
)

var standIns = map[string]string{
	"semi": "copying", "bdw": "marksweep", "mmc": "immix", "genmmc": "immix:sticky=true", "rc": "refcount",
	"serial": "serial", "parallel": "parallel", "g1": "g1", "shenandoah": "shenandoah", "zgc": "zgc", "go": "go",
}

// Rows lists every measured run, those that are not Scored too.
func Rows() []Row {
	records, err := csv.NewReader(strings.NewReader(measured)).ReadAll()
	if err != nil {
		panic(err) // the file is part of the binary
	}
	var rows []Row
	for _, record := range records[1:] {
		text := func(column string) string { return record[slices.Index(records[0], column)] }
		number := func(column string) int64 {
			n, err := strconv.ParseInt(cmp.Or(text(column), "0"), 10, 64)
			if err != nil {
				panic(err)
			}
			return n
		}
		row := Row{
			Workload: twins + text("workload"), Runtime: text("runtime"), Collector: text("collector"), GOGC: number("gogc"),
			StandIn: standIns[text("collector")], Heap: object.Bytes(cmp.Or(number("heap_mib"), unboundHeap)) * object.MiB, Failed: text("status") != "ok",
			Elapsed: object.Nanos(number("elapsed_ns")), CPU: object.Nanos(number("cpu_ns")),
			PauseTotal: object.Nanos(number("pause_total_ns")), PauseMax: object.Nanos(number("pause_max_ns")),
			Young: number("young"), Full: number("full"), Cycles: number("cycles"),
		}
		if row.GOGC != 0 {
			row.StandIn += fmt.Sprint(":gogc=", row.GOGC)
		}
		rows = append(rows, row)
	}
	return rows
}

// Scored reports whether the row has figures.
func (r Row) Scored() bool { return !r.Failed }

// Collections counts those of every kind.
func (r Row) Collections() int64 { return r.Young + r.Full + r.Cycles }

// Select returns the rows of these workloads and collectors; an empty list is all.
// A workload's name may lack "twins/", and a collector's may be that of its stand-in.
func Select(workloads, collectors []string) ([]Row, error) {
	rows, err := narrow(Rows(), "measured workload", workloads, func(r Row) (string, string) { return r.Workload, strings.TrimPrefix(r.Workload, twins) })
	if err == nil {
		rows, err = narrow(rows, "measured collector", collectors, func(r Row) (string, string) { return r.Collector, r.StandIn })
	}
	if err == nil && !slices.ContainsFunc(rows, Row.Scored) {
		err = fmt.Errorf("there is nothing to replay. %s", strings.Join(leftOut(rows), " "))
	}
	return rows, err
}

func narrow(rows []Row, what string, asked []string, names func(Row) (name, alias string)) ([]Row, error) {
	is := func(r Row, word string) bool {
		name, alias := names(r)
		word = strings.ToLower(strings.TrimSpace(word))
		return word == name || word == alias
	}
	for _, word := range asked {
		if !slices.ContainsFunc(rows, func(r Row) bool { return is(r, word) }) {
			return nil, input.Unknown(what, word, distinct(rows, func(r Row) string { name, _ := names(r); return name }))
		}
	}
	return filter(rows, func(r Row) bool {
		return len(asked) == 0 || slices.ContainsFunc(asked, func(word string) bool { return is(r, word) })
	}), nil
}

// leftOut says which rows are not scored.
func leftOut(rows []Row) []string {
	out := filter(rows, func(r Row) bool { return r.Failed })
	if len(out) == 0 {
		return []string{}
	}
	names := distinct(out, func(r Row) string { return r.Collector })
	return []string{fmt.Sprintf("%d runs of %s are left out: the real collector did not finish.", len(out), strings.Join(names, " and "))}
}

// HeldOutProfile returns the prices that were fitted without a workload.
func HeldOutProfile(workload string) (*sim.Profile, error) {
	name := "profiles/" + strings.TrimPrefix(workload, twins) + ".yaml"
	text, err := profiles.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return sim.ParseProfile(name, text)
}

func filter[T any](all []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return !test(each) })
}

// distinct lists the keys of all, in the order in which they first appear.
func distinct[T any, K comparable](all []T, key func(T) K) []K {
	var keys []K
	for _, each := range all {
		if k := key(each); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}

// groups parts all by key, in the order of distinct.
func groups[T any, K comparable](all []T, key func(T) K) [][]T {
	var parts [][]T
	for _, k := range distinct(all, key) {
		parts = append(parts, filter(all, func(each T) bool { return key(each) == k }))
	}
	return parts
}
