package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Unit says what a metric measures.
type Unit string

// The units of metrics.
const (
	Count Unit = "count"
	Bytes Unit = "bytes"
	Nanos Unit = "ns"
	Ratio Unit = "ratio"
)

// A Direction says which way a metric is better.
type Direction int8

// A Neither metric describes the trace, or has no good direction.
const (
	Lower   Direction = -1
	Neither Direction = 0
	Higher  Direction = 1
)

// A Metric declares one name for JSON, CSV, budgets, plots and docs.
type Metric struct {
	Name   string
	Group  string
	Unit   Unit
	Better Direction
	Help   string
}

var declared = []Metric{
	{"events", "trace", Count, Neither, "events replayed"},
	{"allocated_objects", "trace", Count, Neither, "objects allocated"},
	{"allocated_bytes", "trace", Bytes, Neither, "bytes allocated"},
	{"live_bytes_max", "trace", Bytes, Lower, "peak reachable bytes"},
	{"live_objects_end", "trace", Count, Lower, "objects reachable at the end"},
	{"live_bytes_end", "trace", Bytes, Lower, "bytes reachable at the end"},
	{"freed_objects", "freed", Count, Higher, "objects freed"},
	{"freed_bytes", "freed", Bytes, Higher, "bytes freed, in the trace's sizes"},
	{"floating_bytes_end", "freed", Bytes, Lower, "bytes unreachable but not freed at the end"},
	{"floating_bytes_max", "freed", Bytes, Lower, "peak bytes unreachable but not freed"},
	{"heap_used_max", "freed", Bytes, Lower, "peak bytes in use, with headers and rounding but without copy reserve"},
	{"metadata_bytes", "freed", Bytes, Lower, "peak size of side tables, which lie outside the heap limit"},
	{"collections", "work", Count, Lower, "collections of any kind"},
	{"young_collections", "work", Count, Lower, "collections that stop the program and spare the older objects; a mixed one is young"},
	{"full_collections", "work", Count, Lower, "collections that stop the program for the whole heap"},
	{"concurrent_cycles", "work", Count, Lower, "cycles whose marking ended while the program ran"},
	{"marked_objects", "work", Count, Lower, "objects marked or copied"},
	{"traced_bytes", "work", Bytes, Lower, "bytes marked or copied"},
	{"copied_bytes", "work", Bytes, Lower, "bytes moved"},
	{"promoted_bytes", "work", Bytes, Lower, "bytes that young collections moved to an older generation"},
	{"weak_cleared", "work", Count, Neither, "weak and soft slots and ephemerons of live objects that a collector cleared"},
	{"mark_cons", "work", Ratio, Lower, "traced over allocated bytes"},
	{"pauses", "pauses", Count, Lower, "pauses"},
	{"pause_total_ns", "pauses", Nanos, Lower, "all pauses together"},
	{"pause_p50_ns", "pauses", Nanos, Lower, "median pause, by nearest rank"},
	{"pause_p99_ns", "pauses", Nanos, Lower, "99th percentile pause, by nearest rank"},
	{"pause_max_ns", "pauses", Nanos, Lower, "longest pause"},
	{"mutator_ns", "time", Nanos, Lower, "the program's own time, the same under every collector: its work, and the cost of its events"},
	{"stall_ns", "time", Nanos, Lower, "the waiting of the program's loads and stores for memory, at the addresses that the collector gave it"},
	{"finalizer_ns", "time", Nanos, Lower, "time in finalizers"},
	{"gc_total_ns", "time", Nanos, Lower, "GC time on all threads: pauses, allocation, barriers, other inline and concurrent work"},
	{"total_ns", "time", Nanos, Lower, "elapsed time, with the program's waiting for memory"},
	{"paced_ns", "time", Nanos, Lower, "time in which a pacer kept the program asleep and no thread worked"},
	{"cpu_ns", "time", Nanos, Lower, "time on all cores: the program's and the collector's"},
	{"throughput", "time", Ratio, Higher, "the program's own time over its threads' time when not idle; with one thread and no arrivals it ranks collectors as total_ns does"},
	{"mmu_1ms", "latency", Ratio, Higher, "the program's least share of any 1 ms"},
	{"mmu_10ms", "latency", Ratio, Higher, "the program's least share of any 10 ms"},
	{"mmu_100ms", "latency", Ratio, Higher, "the program's least share of any 100 ms"},
	{"reclaim_delay_p50_ns", "latency", Nanos, Lower, "median time from unreachable to freed, to within 1%"},
	{"reclaim_delay_p99_ns", "latency", Nanos, Lower, "99th percentile time from unreachable to freed, to within 1%"},
	{"reclaim_delay_max_ns", "latency", Nanos, Lower, "longest time from unreachable to freed"},
	{"finalizers_run", "hints", Count, Neither, "objects finalized that have a finalizer or hold a resource"},
	{"timely_lag_max_events", "hints", Count, Lower, "most events from a timely object's death to its finalization"},
	{"resource_stalls", "hints", Count, Lower, "allocations that found a resource empty"},
	{"delay_violations", "hints", Count, Lower, "pauses inside no-delay"},
	{"finalization_violations", "hints", Count, Lower, "events that freed memory inside no-finalization"},
	{"local_violations", "hints", Count, Lower, "events that collected more widely than local allows"},
	{"false_keystones", "hints", Count, Lower, "keystones whose claim was false"},
}

// Phases lists the phases that GC time is split into, as the metrics phase.NAME_ns.
func Phases() []string {
	var phases []string
	for _, c := range machine.Counters() {
		if !slices.Contains(phases, c.Phase) {
			phases = append(phases, c.Phase)
		}
	}
	return phases
}

// AllMetrics lists, in order, the metrics that every run has. A run also has
// scope.NAME.p50_ns, .p99_ns and .max_ns for each scope that it left.
func AllMetrics() []Metric {
	all := slices.Clone(declared)
	for _, phase := range Phases() {
		all = append(all, Metric{"phase." + phase + "_ns", "phases", Nanos, Lower, "the part of gc_total_ns in the phase " + phase})
	}
	for _, w := range machine.Counters() {
		all = append(all, Metric{"work." + w.Name, "counters", Count, Lower, w.Help})
	}
	return all
}

// ranks gives the metrics of a distribution of times: of the pauses, or of a scope's visits.
var ranks = []struct {
	suffix  string
	percent float64
}{{"p50_ns", 50}, {"p99_ns", 99}, {"max_ns", 100}}

// LookupMetric finds the declaration of a metric, a scope's too.
func LookupMetric(name string) (Metric, bool) {
	for _, r := range ranks {
		if strings.HasPrefix(name, "scope.") && strings.HasSuffix(name[len("scope."):], "."+r.suffix) {
			return Metric{name, "latency", Nanos, Lower, "time from the scope's arrival, or else from entering it, to leaving it"}, true
		}
	}
	named := func(m Metric) bool { return m.Name == name }
	all := declared // which spares making the others, mostly
	if !slices.ContainsFunc(all, named) {
		all = AllMetrics()
	}
	if i := slices.IndexFunc(all, named); i >= 0 {
		return all[i], true
	}
	return Metric{}, false
}

// Metrics holds a run's figures by name. A name that it lacks is null.
type Metrics map[string]Value

// A Value is a metric's figure: a whole number, a ratio, or null (the zero Value).
type Value struct {
	kind  valueKind
	whole int64
	ratio float64
}

type valueKind uint8

const (
	null valueKind = iota
	whole
	ratio
)

// Whole makes a Value of a count, a size or a time.
func Whole[T ~int | ~int64](n T) Value { return Value{kind: whole, whole: int64(n)} }

// Fraction makes a Value of a ratio.
func Fraction(f float64) Value { return Value{kind: ratio, ratio: f} }

// IsNull reports that there is no figure, as for the longest of no pauses.
func (v Value) IsNull() bool { return v.kind == null }

// Float returns the figure, or 0 for null.
func (v Value) Float() float64 { return float64(v.whole) + v.ratio }

// Int returns a whole figure exactly, or 0 for null.
func (v Value) Int() int64 { return v.whole + int64(v.ratio) }

// String writes the figure exactly, as JSON does.
func (v Value) String() string {
	switch v.kind {
	case whole:
		return strconv.FormatInt(v.whole, 10)
	case ratio:
		return strconv.FormatFloat(v.ratio, 'g', -1, 64)
	default:
		return "null"
	}
}

// MarshalJSON writes a number or null.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON reads a number or null.
func (v *Value) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*v = Value{}
		return nil
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		*v = Whole(n)
		return nil
	}
	f, err := strconv.ParseFloat(string(text), 64)
	*v = Fraction(f)
	return err
}

// Format rounds a figure in this unit for people. Null is a dash.
func (u Unit) Format(v Value) string {
	switch {
	case v.IsNull():
		return "-"
	case u == Bytes:
		return object.Bytes(v.Int()).String()
	case u == Nanos:
		return object.Nanos(v.Int()).String()
	case u == Ratio:
		return strconv.FormatFloat(v.Float(), 'f', 3, 64)
	}
	return strconv.FormatInt(v.Int(), 10)
}
