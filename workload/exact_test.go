package workload

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A jvm is the plain twin of the four scenarios that were measured on HotSpot:
// their definitions, written out over an array of roots.
type jvm struct {
	*trace.Builder
	r    [64]trace.Place
	site trace.SiteID
	x    uint64
}

func (j *jvm) rnd() int {
	j.x = j.x*6364136223846793005 + 1442695040888963407
	return int(j.x >> 33)
}

func (j *jvm) new(s, size, slots int) {
	j.Alloc(trace.Object{Site: j.site, Size: object.Bytes(size+7) &^ 7, Slots: uint32(slots)}, j.r[s])
}

func (j *jvm) field(s, i int) trace.Place  { return j.Peek(j.r[s]).Slot(uint32(i)) }
func (j *jvm) assign(p trace.Place, s int) { j.Set(p, j.Peek(j.r[s])) }

func (j *jvm) null(roots ...int) {
	for _, s := range roots {
		j.Set(j.r[s], 0)
	}
}

func (j *jvm) up(size, d, s int) {
	if d == 0 {
		j.new(s, size, 2)
		return
	}
	j.up(size, d-1, s)
	j.up(size, d-1, s+1)
	j.new(s+2, size, 2)
	j.assign(j.field(s+2, 0), s)
	j.assign(j.field(s+2, 1), s+1)
	j.assign(j.r[s], s+2)
	j.null(s+1, s+2)
}

func (j *jvm) down(d, s int) {
	if d == 0 {
		return
	}
	for i := range 2 {
		j.new(s+1, 32, 2)
		j.assign(j.field(s, i), s+1)
	}
	for i := range 2 {
		j.Set(j.r[s+1], j.Get(j.field(s, i)))
		j.down(d-1, s+1)
	}
	j.null(s + 1)
}

func (j *jvm) bintrees() { // of depth 10
	j.up(24, 11, 0)
	j.null(0)
	j.up(24, 10, 0)
	for _, d := range []int{4, 8, 10} {
		for range 1 << (13 - d) {
			j.up(24, d, 1)
			j.null(1)
		}
	}
}

func (j *jvm) gcbench() { // of depth 8
	j.up(32, 10, 0)
	j.null(0)
	j.new(0, 32, 2)
	j.down(8, 0)
	j.new(1, 16+8*(1250000/256), 0)
	for d := 4; d <= 8; d += 2 {
		n := 4094 / (1<<(d+1) - 1)
		for range n {
			j.new(2, 32, 2)
			j.down(d, 2)
			j.null(2)
		}
		for range n {
			j.up(32, d, 2)
			j.null(2)
		}
	}
}

func (j *jvm) table() {
	j.new(0, 16+4*101, 101)
	for range 2000 {
		slot := j.rnd() % 101
		for range 1 + j.rnd()%7 {
			j.new(2, 40, 1)
			j.assign(j.field(2, 0), 1)
			j.assign(j.r[1], 2)
			j.null(2)
		}
		j.assign(j.field(0, slot), 1)
		j.null(1)
	}
}

func (j *jvm) queue() {
	j.new(0, 32, 2)
	j.assign(j.r[1], 0)
	for i := range 2000 {
		j.new(2, 32, 2)
		j.new(3, 16+16+j.rnd()%128, 0)
		j.assign(j.field(2, 1), 3)
		j.assign(j.field(1, 0), 2)
		j.assign(j.r[1], 2)
		j.null(2, 3)
		if i >= 50 {
			j.Set(j.r[0], j.Get(j.field(0, 0)))
		}
	}
}

// conduct lists all that a collector can see of a trace: each event, and at each
// allocation the roots' objects in the order in which they would be scanned.
func conduct(t *testing.T, tr *trace.Trace) []string {
	var lines []string
	roots, births, born := map[uint32]int{}, map[trace.ID]int{}, 0
	for _, e := range records(t, tr) {
		line := fmt.Sprint(e.Op)
		switch e.Op {
		case trace.OpNew:
			born++
			births[e.Object] = born
			line += fmt.Sprint(" size ", e.Amount, " slots ", e.Slots, " roots")
			for _, r := range slices.Sorted(maps.Keys(roots)) {
				line += fmt.Sprint(" ", roots[r])
			}
		case trace.OpSet:
		default:
			if e.Op == trace.OpGet {
				lines = append(lines, line)
			}
			continue
		}
		switch {
		case e.Place.Holder != 0:
			line += fmt.Sprint(" into ", births[e.Place.Holder], e.Place.Slot)
		case e.Object == 0:
			delete(roots, e.Place.Slot)
		default:
			roots[e.Place.Slot] = births[e.Object]
		}
		lines = append(lines, fmt.Sprint(line, " object ", births[e.Object]))
	}
	return lines
}

func TestHotSpotScenariosFollowTheirDefinitionsEventByEvent(t *testing.T) {
	for _, c := range []struct {
		name   string
		twin   func(*jvm)
		params []string
	}{
		{"bintrees", (*jvm).bintrees, []string{"depth=10"}},
		{"gcbench", (*jvm).gcbench, []string{"depth=8"}},
		{"table", (*jvm).table, []string{"slots=101", "updates=2000"}},
		{"queue", (*jvm).queue, []string{"items=2000", "length=50"}},
	} {
		j := &jvm{Builder: trace.NewBuilder(trace.Options{}), x: 42}
		j.site = j.Site(j.Class(object.Class{Name: "Any"}), "")
		for i := range j.r {
			j.r[i] = j.Root("")
		}
		c.twin(j)
		twin, err := j.Finish()
		if err != nil {
			t.Fatal(err)
		}
		got, want := conduct(t, buildStock(t, c.name, c.params...)), conduct(t, twin)
		twin.Close()
		if len(got) != len(want) {
			t.Errorf("%s has %d events, want %d", c.name, len(got), len(want))
		}
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Fatalf("%s, event %d: got %s, want %s", c.name, i+1, got[i], want[i])
			}
		}
	}
}

func TestHotSpotScenariosGiveTheMeasuredTotals(t *testing.T) {
	if testing.Short() {
		t.Skip("builds 200 million events")
	}
	for name, want := range map[string][3]int64{
		"bintrees": {22404566, 537709584, 12582888},
		"gcbench":  {15333863, 500683600, 14194288},
		"table":    {10005333, 400475440, 10727480},
		"queue":    {6000001, 392909736, 2616144},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := buildStock(t, name)
			if got := [3]int64{tr.AllocatedObjects, int64(tr.AllocatedBytes), int64(tr.LiveBytesEnd)}; got != want {
				t.Errorf("objects, bytes and live bytes are %v, want %v", got, want)
			}
		})
	}
}
