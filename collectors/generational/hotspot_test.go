package generational_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

// A record is a row of HotSpot's measurements, by column.
type record map[string]string

func (r record) bytes(column string) object.Bytes {
	n, _ := strconv.ParseInt(r[column], 10, 64) // an empty cell is 0
	return object.Bytes(n)
}

func readRecords(t *testing.T, name string, keep func(record) bool) []record {
	text, err := os.ReadFile(testenv.Shared(t, "data/hotspot/"+name))
	check(t, err)
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	check(t, err)
	var records []record
	for _, row := range rows[1:] {
		r := record{}
		for i, column := range rows[0] {
			r[column] = row[i]
		}
		if keep(r) {
			records = append(records, r)
		}
	}
	if records == nil {
		t.Fatalf("%s has no such rows", name)
	}
	return records
}

func TestSerialMatchesHotSpotToTheByteAfterEveryCollection(t *testing.T) {
	names := []string{"table", "bintrees", "gcbench", "queue"}
	if testing.Short() {
		names = []string{"queue"}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runs := readRecords(t, "summary.csv", func(r record) bool { return r["workload"] == name })
			tr := buildStock(t, name, 0)
			for _, run := range runs {
				t.Run(run["config"], func(t *testing.T) { compare(t, tr, run, run.bytes("baseline_live_bytes")) })
			}
		})
	}
}

func TestSerialMatchesHotSpotWithTheJVMsOwnObjectsBornTardy(t *testing.T) {
	t.Parallel()
	for _, run := range readRecords(t, "summary.csv", func(r record) bool {
		return r["config"] == "A" && (r["workload"] == "queue" || r["workload"] == "bintrees" && !testing.Short())
	}) {
		t.Run(run["workload"], func(t *testing.T) {
			compare(t, buildStock(t, run["workload"], run.bytes("baseline_live_bytes")), run, 0)
		})
	}
}

// buildStock builds a stock scenario, after a tardy object of the given size if that is not 0.
func buildStock(t *testing.T, name string, baseline object.Bytes) *trace.Trace {
	source, _ := scenarios.Source(name)
	if baseline > 0 {
		source = bytes.Replace(source, []byte("\nclasses:\n"), fmt.Appendf(nil, "\nclasses:\n  JVM: {size: %d, hints: [tardy]}\n", baseline), 1)
		source = bytes.Replace(source, []byte("\nprogram:\n"), []byte("\nprogram:\n  - new: {class: JVM, into: jvm}\n"), 1)
		source = bytes.Replace(source, []byte("\nvariables: ["), []byte("\nvariables: [jvm, "), 1)
	}
	s, err := workload.Parse(name+".yaml", source)
	check(t, err)
	tr, err := s.Build(t.Context(), s.Seed, nil, trace.Options{})
	check(t, err)
	t.Cleanup(func() { tr.Close() })
	return tr
}

// compare replays one of HotSpot's runs, in a heap that is smaller by so many bytes.
func compare(t *testing.T, tr *trace.Trace, run record, less object.Bytes) {
	r := start(t, tr, run.bytes("eden_bytes")+2*run.bytes("survivor_bytes")+run.bytes("old_bytes")-less,
		fmt.Sprintf("generational:preset=serial:nursery=%s:survivor=%s:tenure=%s", run["eden_bytes"], run["survivor_bytes"], run["max_tenuring"]))
	for _, real := range readRecords(t, "pauses.csv", func(p record) bool {
		// A skipped or failed young collection is part of the full one's pause.
		return p["workload"] == run["workload"] && p["config"] == run["config"] && slices.Contains([]string{"young", "full"}, p["kind"])
	}) {
		fulls := r.Heap().Log.Full
		check(t, r.Advance(t.Context(), sim.Stop{Collection: true}))
		if full := r.Heap().Log.Full > fulls; r.Done() || full != (real["kind"] == "full") {
			t.Fatalf("collection %s: full is %t and ended is %t, where HotSpot's was %s", real["gc_id"], full, r.Done(), real["kind"])
		}
		survivor, old := used(r, "survivor"), used(r, "old")+less
		if survivor != real.bytes("from_after") || old != real.bytes("old_after") {
			t.Fatalf("collection %s left %d in the survivor space and %d in old; HotSpot's left %s and %s", real["gc_id"], survivor, old, real["from_after"], real["old_after"])
		}
	}
	check(t, r.Advance(t.Context(), sim.Stop{}))
	metrics := r.Result().Metrics
	for name, want := range map[string]object.Bytes{
		"collections": run.bytes("young_done") + run.bytes("young_failed") + run.bytes("full"), "full_collections": run.bytes("full"),
		"promoted_bytes": run.bytes("promoted_bytes"),
	} {
		if got := metrics[name].Int(); got != int64(want) {
			t.Errorf("%s is %d, and HotSpot's %d", name, got, want)
		}
	}
}
