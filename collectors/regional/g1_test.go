package regional_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

const mib = object.MiB

// The work keeps the rate of allocation from raising the least eden.
const garbage = `
runtime: jvm
classes: {A: {size: 1KiB}}
program: [{repeat: 600, do: [{new: {class: A, count: 1024, into: a}}, {work: 2ms}]}]`

func TestG1GivesGarbageTheLargestEdenThatItsFlagsAllow(t *testing.T) {
	tr := scenario(t, garbage)
	// Of 100 regions, one holds the survivor.
	for options, eden := range map[string]object.Bytes{"": 59, ":max-young=20": 19, ":reserve=50": 48, ":pause=1us": 4} {
		r := finish(t, tr, "g1"+options, sim.Config{Heap: 100 * mib})
		if freed := r.Pauses[len(r.Pauses)-1].Freed; (freed+mib/2)/mib != eden {
			t.Errorf("g1%s: the last collection freed %s, want %d MiB", options, freed, eden)
		}
	}
}

// replacing keeps 10 MiB of buffers, and replaces them at random, with so much work after each.
func replacing(work string) string {
	return fmt.Sprintf(`
classes: {Buffer: {size: 4KiB}, Table: {size: 20KiB, slots: 2560}}
program:
  - new: {class: Table, into: table}
  - {repeat: 60_000, do: [{new: {class: Buffer, into: "table[random(2560)]"}}, {work: %s}]}`, work)
}

func TestG1FollowsEachCycleWithOneYoungCollectionAndThenMixedOnes(t *testing.T) {
	tr := scenario(t, replacing("50us"))
	for options, cycle := range map[string]string{"": "y+ry*cym{1,8}", ":mixed-count=2": "y+ry*cym{1,2}"} {
		log := finish(t, tr, "g1"+options, sim.Config{Heap: 48 * mib, Verify: true}).log()
		if !regexp.MustCompile("^(" + cycle + "){3,}y*r?y*c?y?$").MatchString(log) {
			t.Errorf("g1%s made the pauses %s", options, log)
		}
	}
}

func TestG1LearnsToMarkLaterWhenMarkingIsQuick(t *testing.T) {
	tr, heap := scenario(t, replacing("50us")), sim.Config{Heap: 32 * mib}
	adaptive, fixed := finish(t, tr, "g1:ihop=30", heap), finish(t, tr, "g1:ihop=30:adaptive-ihop=false", heap)
	if a, f := adaptive.count("concurrent_cycles"), fixed.count("concurrent_cycles"); a >= f || adaptive.count("full_collections") > 0 {
		t.Errorf("%d cycles with the adaptive threshold, and %d without: %s", a, f, adaptive.log())
	}
}

func TestG1CollectsEarlyIfTheSurvivorsMightNotFit(t *testing.T) {
	tr := scenario(t, "runtime: jvm\nclasses: {A: {size: 1KiB}}\nprogram: [{new: {class: A, count: 95 * 1024, into: a}}]")
	// At first G1 expects 40% to survive. With 10% of waste, 70 regions would need 31, and leave 30.
	for options, eden := range map[string]object.Bytes{"": 69, ":preventive=false": 90} {
		r := finish(t, tr, "g1:min-young=90:max-young=90"+options, sim.Config{Heap: 100 * mib})
		if freed := r.Pauses[0].Freed; freed != eden*mib-object.KiB {
			t.Errorf("g1%s: the first collection freed %s, want %d MiB", options, freed, eden)
		}
	}
}

func TestAFailedEvacuationIsFollowedByAFullCollectionOnlyIfNoRegionIsFree(t *testing.T) {
	// Half of 9 regions of eden is live, and one region is free. The stride decides in which order the live are copied.
	const program = `
runtime: jvm
classes: {A: {size: 1KiB}, Table: {size: 40KiB, slots: 4601}}
program:
  - new: {class: Table, into: table}
  - {repeat: 4601, as: i, do: [{new: {class: A, into: "table[i * %d %% 4601]"}}, {new: {class: A, into: a}}]}`
	for stride, log := range map[int]string{1: "y", 101: "f"} {
		r := finish(t, scenario(t, fmt.Sprintf(program, stride)), "g1:min-young=90:max-young=90:preventive=false", sim.Config{Heap: 10 * mib, Verify: true})
		if r.log() != log || r.count("young_collections") != 1 || r.count("work.copied_objects") > 1024 {
			t.Errorf("with a stride of %d, it evacuated %d objects in the pauses %s", stride, r.count("work.copied_objects"), r.log())
		}
	}
}

func TestAYoungCollectionFreesOnlyDeadHumongousObjectsWithoutSlots(t *testing.T) {
	tr := scenario(t, `
classes: {Holder: {size: 32, slots: 1}, Bytes: {size: 600KiB}, Array: {size: 700KiB, slots: 10}}
program:
  - new: {class: Holder, into: old}
  - collect: 2
  - new: {class: Bytes, into: old.0}
  - new: {class: Bytes, into: rooted}
  - new: {class: Bytes, into: dead}
  - new: {class: Array, into: dead}
  - drop: dead
  - collect: {generation: 0}
  - collect: {generation: 0}
  - set: {old.0: null}
  - collect: {generation: 0}`)
	r := finish(t, tr, "g1", sim.Config{Heap: 64 * mib, Verify: true})
	if got := fmt.Sprint(r.Pauses[1].Freed, r.Pauses[2].Freed, r.Pauses[3].Freed); got != fmt.Sprint(600*object.KiB, object.Bytes(0), 600*object.KiB) {
		t.Errorf("the young collections freed %s", got)
	}
}

func TestAHumongousObjectStartsMarkingAtTheThreshold(t *testing.T) {
	tr := scenario(t, `
classes: {Array: {size: 900KiB, slots: 1}}
program: [{repeat: 30, do: [{new: {class: Array, into: a}}, {work: 10ms}]}]`)
	r := finish(t, tr, "g1:ihop=20", sim.Config{Heap: 100 * mib})
	// The 21st asks, but only 20 regions are then old, so that cycle is undone. The 22nd is past the threshold.
	if r.log() != "yyrc" || r.Pauses[0].Event != 2*20+1 || r.Pauses[2].Freed != 20*900*object.KiB {
		t.Errorf("the pauses are %+v", r.Pauses)
	}
}

func TestG1TakesHotSpotsThreadsUnlessTold(t *testing.T) {
	tr := scenario(t, "classes: {A: {size: 32}}\nprogram: [{request: g1, with: {pause: 10ms}}, {new: {class: A, into: a}}]")
	for _, c := range []struct {
		collector      string
		heap           object.Bytes
		cores, threads int
	}{{"g1", 64 * mib, 1, 1}, {"g1", 64 * mib, 8, 2}, {"g1", 4096 * mib, 8, 8}, {"g1", 4096 * mib, 16, 13}, {"g1:threads=1", 4096 * mib, 8, 1}} {
		s, err := sim.Start(tr, sim.Config{Collector: spec(t, c.collector), Heap: c.heap, Cores: c.cores})
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Advance(t.Context(), sim.Stop{}); err != nil || s.Heap().Machine.Threads() != c.threads {
			t.Errorf("%+v: it has %d threads: %v", c, s.Heap().Machine.Threads(), err)
		}
		s.Close()
	}
}

func TestG1RefusesAYoungRangeThatIsEmpty(t *testing.T) {
	err := sim.Check(scenario(t, garbage), sim.Config{Collector: spec(t, "g1:min-young=70"), Heap: 64 * mib})
	if err == nil || !strings.Contains(err.Error(), "above max-young") {
		t.Errorf("got %v", err)
	}
}
