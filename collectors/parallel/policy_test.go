package parallel

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/object"
)

func configured(t *testing.T, limit object.Bytes, options string) (youngLayout, sizePolicy) {
	t.Helper()
	spec, err := collectors.Registry{Definition()}.Parse("parallel:" + options)
	if err != nil {
		t.Fatal(err)
	}
	layout, policy, err := configure(spec.Options, limit)
	if err != nil {
		t.Fatal(err)
	}
	return layout, policy
}

// A logged collection is a row of a file in testdata. Those come from OpenJDK 17.0.15, run
// on the twins with -Xlog:gc,gc+heap,gc+age=debug,gc+ergo=trace. A requested one is System.gc().
type logged struct {
	full bool
	of   map[string]object.Bytes
}

func readLog(t *testing.T, name string) (log []logged) {
	file, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		l := logged{row[0] == "full", map[string]object.Bytes{}}
		for i, cell := range row {
			n, _ := strconv.ParseInt(cell, 10, 64) // an empty cell is 0
			l.of[rows[0][i]] = object.Bytes(n)
		}
		log = append(log, l)
	}
	return log
}

func TestPolicyMakesHotSpotsDecisionsFromItsInputs(t *testing.T) {
	for workload, mib := range map[string]object.Bytes{"trees": 32, "table": 48, "rewire": 32, "lists": 96} {
		t.Run(workload, func(t *testing.T) {
			y, p := configured(t, mib*object.MiB, "warm=false")
			for i, gc := range readLog(t, fmt.Sprintf("%s-%dMiB.csv", workload, mib)) {
				requested, clock := gc.of["requested"] == 1, &p.minor
				if !requested && p.mayScavenge(gc.of["young_used_kib"]*object.KiB, gc.of["old_free_kib"]*object.KiB) == gc.full {
					t.Fatalf("collection %d: HotSpot's was full: %t, and the policy differs", i, gc.full)
				}
				if gc.full {
					clock = &p.major
				}
				clock.record(clock.lastEnd+object.Nanos(gc.of["period_ns"]), object.Nanos(gc.of["pause_ns"]), requested)
				if !gc.full {
					if requested {
						p.wait++ // it does not bring the policy nearer to ready
					}
					p.scavenged(gc.of["survived"], gc.of["promoted"], gc.of["overflowed"] == 1)
					if p.survivor != gc.of["desired_survivor"] || p.threshold != int(gc.of["threshold"]) {
						t.Fatalf("collection %d: wants %d bytes and threshold %d; HotSpot logged %v", i, p.survivor, p.threshold, gc.of)
					}
				}
				if !gc.full || !requested {
					y.swap()
					y.resize(p.survivor, gc.of["survived"])
				}
				if y.eden != gc.of["eden_kib"]*object.KiB || y.from.size() != gc.of["from_kib"]*object.KiB || y.gaps() < 0 {
					t.Fatalf("collection %d: the layout is %+v; HotSpot logged %v", i, y, gc.of)
				}
			}
		})
	}
}

func TestThresholdMovesWorkToTheCheaperKindOfCollection(t *testing.T) {
	for _, c := range []struct {
		name, options string
		minor, major  object.Nanos // of each 100
		survived      object.Bytes
		overflowed    bool
		want          int
	}{
		{"scavenges cost more", "initial-tenure=4", 23, 20, 8, false, 3},
		{"full collections cost more", "initial-tenure=4", 20, 23, 8, false, 5},
		{"they are within a tenth", "initial-tenure=4", 20, 21, 8, false, 4},
		{"an overflow comes first", "initial-tenure=4", 1, 50, 8, true, 3},
		{"so does a survivor space that cannot grow enough", "initial-tenure=4", 1, 50, 100 * object.MiB, false, 3},
		{"it stays above 0", "initial-tenure=1", 50, 1, 8, false, 1},
		{"and within its greatest", "initial-tenure=9:tenure=4", 1, 50, 8, false, 4},
		{"which may be 0", "tenure=0", 50, 1, 8, false, 0},
		{"a new JVM waits", "warm=false", 50, 1, 8, false, 7},
		{"a fixed one stays at its greatest", "adaptive=false", 50, 1, 8, true, 15},
	} {
		_, p := configured(t, 96*object.MiB, c.options)
		p.minor.record(100-c.minor, c.minor, false)
		p.major.record(100-c.major, c.major, false)
		if p.scavenged(c.survived, 0, c.overflowed); p.threshold != c.want {
			t.Errorf("%s: the threshold is %d, want %d", c.name, p.threshold, c.want)
		}
	}
}

func TestAWarmPolicyAdaptsAtOnceButGently(t *testing.T) {
	_, p := configured(t, 96*object.MiB, "warm=true")
	// From 4 MiB, the average goes to 4.4 and the deviation to 0.36: 5.48 in all.
	if p.scavenged(4*object.MiB, 4*object.MiB, true); p.survivor != 11*object.MiB/2 {
		t.Errorf("it wants %s, not 5.5 MiB", p.survivor)
	}
}

func TestWorkersAreAsManyAsHotSpotWakes(t *testing.T) {
	for _, c := range []struct {
		cores int
		heap  object.Bytes
		want  int
	}{{1, object.GiB, 1}, {2, 16 * object.MiB, 2}, {8, 16 * object.MiB, 2}, {16, 200 * object.MiB, 4}, {8, object.GiB, 8}, {16, object.GiB, 13}} {
		if got := hotspot.Workers(c.cores, c.heap); got != c.want {
			t.Errorf("%d cores and %s give %d threads, want %d", c.cores, c.heap, got, c.want)
		}
	}
}
