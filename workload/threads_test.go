package workload

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/trace"
)

// A timed event has the thread that made it, and that thread's work and waits so far.
type timed struct {
	trace.Event
	thread uint32
	start  int64
}

func timeline(t *testing.T, tr *trace.Trace) []timed {
	var all []timed
	var thread uint32
	clocks := map[uint32]int64{}
	for _, e := range records(t, tr) {
		before := clocks[thread]
		switch e.Op {
		case trace.OpThread:
			thread = e.Index
			continue
		case trace.OpSync:
			clear(clocks)
		case trace.OpWork, trace.OpSpin:
			clocks[thread] += e.Amount
		case trace.OpArrive:
			before = max(before, e.Amount)
			clocks[thread] = before
		}
		all = append(all, timed{e, thread, before})
	}
	return all
}

func TestThreadsAreInterleavedInOrderOfTheirOwnTime(t *testing.T) {
	const source = "program: {threads: 3, as: i, do: {repeat: 50, do: {work: {uniform: {min: 0, max: (i + 1) * 100us}}}}}"
	tr := build(t, source)
	var latest int64
	works := map[uint32]int{}
	for _, e := range timeline(t, tr) {
		if e.Op == trace.OpWork {
			if works[e.thread]++; e.start < latest-int64(2*timeSlice) {
				t.Fatalf("work at %d ns comes after work at %d ns", e.start, latest)
			}
			latest = max(latest, e.start)
		}
	}
	if len(tr.Threads) != 3 || works[0] != 50 || works[1] != 50 || works[2] != 50 {
		t.Errorf("the threads %v did %v", tr.Threads, works)
	}
	if asText(t, tr) != asText(t, build(t, source)) {
		t.Error("two builds differ")
	}
}

func TestThreadsThatDoNoWorkTakeTurnsToo(t *testing.T) {
	for _, step := range []string{
		"new: {class: A, count: 5000}", "new: {class: A, shape: tree, depth: 12}", "churn: {class: A, count: 5000}",
		"queue: {class: A, into: q, capacity: 9, count: 5000}", "cache: {class: A, into: q, capacity: 9, keys: 99, count: 5000}",
	} {
		tr := build(t, "classes: {A: {slots: 2}}\nvariables: [q]\nprogram: {threads: 2, do: {"+step+"}}")
		if switches := len(amounts(t, tr, trace.OpThread)); switches < 4 || switches > int(tr.Events/100) {
			t.Errorf("%s: %d switches in %d events", step, switches, tr.Events)
		}
	}
	// One spins until the other has worked.
	build(t, "variables: [done]\nprogram: {threads: 2, as: i, do: {if: i == 0, then: {while: not done, do: []}, else: [{work: 1ms}, {let: {done: 1}}]}}")
}

func TestEachThreadHasItsOwnVariables(t *testing.T) {
	tr := build(t, `
classes: {A: {}}
variables: [sum]
subs:
  fork:
    args: {base: number, shared: object}
    do:
      - threads: 3
        as: i
        do:
          - let: {base: base + i}
          - new: {class: A, into: own}
          - work: 1ms
          - touch: [own, shared]
          - let: {sum: sum + base}
      - collect: base
program:
  - new: {class: A, into: a}
  - {call: fork, with: {base: 10, shared: a}}
  - {for: n, in: [100], do: {threads: 2, do: [{let: {mine: mine + n}}, {work: 1ms}, {let: {sum: sum + mine}}]}}
  - collect: sum`)
	if got := amounts(t, tr, trace.OpCollect); !slices.Equal(got, []float64{10, 233}) || tr.LiveObjectsMax != 4 || tr.LiveObjectsEnd != 1 || len(tr.Threads) != 3 {
		t.Errorf("got %v, with %d objects at most and %d at the end, and the threads %v", got, tr.LiveObjectsMax, tr.LiveObjectsEnd, tr.Threads)
	}
}

func TestAShapeOutlastsWhatOtherThreadsDoToItsHolder(t *testing.T) {
	for _, step := range []string{"drop: a", "finalize: a"} {
		tr := build(t, `
classes: {A: {slots: 2}}
variables: [a]
program:
  - new: {class: A, into: a}
  - {threads: 2, as: i, do: {if: i == 0, then: {new: {class: A, shape: tree, depth: 12, into: a.0}}, else: {`+step+`}}}`)
		if tr.LiveObjectsEnd != 0 {
			t.Errorf("%s leaves %d objects", step, tr.LiveObjectsEnd)
		}
	}
}

func TestThreadsKeepThePragmasAroundThem(t *testing.T) {
	tr := build(t, "classes: {A: {}}\nprogram: {scope: s, pragmas: [tardy], do: {threads: 3, do: {new: {class: A}}}}")
	for _, e := range records(t, tr) {
		if e.Op == trace.OpNew && e.Hints == 0 {
			t.Error("an object is not tardy")
		}
	}
}

func TestPoissonArrivalsQueueAsTheoryHasIt(t *testing.T) {
	// Erlang's formula for two servers at a load of 0.5 each: a third of the requests wait, for a third of the service time on average.
	tr := build(t, "program: {arrivals: {count: 60000, rate: 1000, threads: 2}, do: {work: {exponential: {mean: 1ms}}}}")
	var waited, waiting, last float64
	for _, e := range timeline(t, tr) {
		if e.Op == trace.OpArrive {
			waited, waiting, last = waited+truth(e.start > e.Amount), waiting+float64(e.start-e.Amount), float64(e.Amount)
		}
	}
	near(t, "the last arrival", last, 60e9, 0.02)
	near(t, "the share that waits", waited/60000, 1./3, 0.04)
	near(t, "the mean wait", waiting/60000, 1e6/3, 0.08)
}

func TestArrivalsCountFromTheStartOfTheirStep(t *testing.T) {
	for keys, want := range map[string][]float64{
		"rate: 1000, spacing: even": {1e6, 2e6, 3e6}, "gap: 5us": {5e3, 10e3, 15e3},
	} {
		tr := build(t, "program: [{work: 1s}, {arrivals: {count: 3, "+keys+"}, do: {threads: 1, do: []}}]")
		if got := amounts(t, tr, trace.OpArrive); !slices.Equal(got, want) || len(amounts(t, tr, trace.OpSync)) != 2 || len(tr.Threads) != 0 {
			t.Errorf("%s: arrivals at %v, want %v", keys, got, want)
		}
	}
}

func TestThreadsMayStartOthersAndWaitForThem(t *testing.T) {
	tr := build(t, `
program:
  threads: 2
  as: i
  do:
    - if: i == 0
      then: {arrivals: {count: 9, gap: 1ms, scope: tick}, do: {work: 1us}}
      else: [{work: 2ms}, {threads: 2, as: j, do: {work: (j + 1) * 2ms}}, {collect: 1}]`)
	for _, e := range timeline(t, tr) {
		if e.Op == trace.OpCollect {
			near(t, "the time after the inner threads", float64(e.start), 6e6, 0.001)
		}
	}
	if len(tr.Threads) != 3 || len(amounts(t, tr, trace.OpCollect)) != 1 {
		t.Errorf("the threads are %v", tr.Threads)
	}
}

func TestWeakReferencesReadNullOnceTheirObjectHasDied(t *testing.T) {
	tr := build(t, `
classes:
  A: {fields: [back]}
  Ref: {fields: [weak, soft, key, value], weak: weak, soft: 1, ephemeron: {key: value}, finalization: queued}
collections: {c: {capacity: 2, hold: weak}}
subs:
  count: {do: {collect: (r.weak != null) + (r.soft != null) + (r.key != null) + (r.value != null) + (c.0 != null)}}
program:
  - new: {class: Ref, into: r}
  - new: {class: A, into: a}
  - set: {a.back: a, r.weak: a, r.soft: a, r.key: a, c: a}
  - new: {class: A, into: r.value}
  - set: {r.value.back: a}
  - call: count
  - drop: a
  - call: count`)
	if got := amounts(t, tr, trace.OpCollect); !slices.Equal(got, []float64{5, 0}) || tr.LiveObjectsEnd != 2 {
		t.Errorf("%v references are set, and %d objects are left", got, tr.LiveObjectsEnd)
	}
	if want := "finalization=queued"; !strings.Contains(asText(t, tr), want) || !strings.Contains(asText(t, tr), "weak=0 soft=1 ephemeron=2:3") {
		t.Errorf("the class is not as declared:\n%s", asText(t, tr))
	}
}

func TestStepsOfOneEvent(t *testing.T) {
	text := asText(t, build(t, `
classes: {A: {}}
program: [{new: {class: A, into: a}}, {pin: a}, {touch: a}, {unpin: a}, {loads: 7}, {work: 1ms, safepoints: false}, {collect: 2, keep-soft: true}]`))
	if want := "pin 1\ntouch 1\nunpin 1\nloads 7\nwork 1ms no-safepoint\ncollect 2 keep-soft\n"; !strings.HasSuffix(text, want) {
		t.Errorf("got\n%s", text)
	}
}

func TestAVisitReadsEachObjectOfItsClassOnce(t *testing.T) {
	for steps, want := range map[string]int{
		"{new: {class: A, shape: graph, length: 50, into: a}}, {visit: a}, {visit: a}":                 200,
		"{new: {class: A, shape: tree, depth: 5, into: a}}, {visit: a, limit: 7}":                      14,
		"{new: {class: A, into: a}}, {new: {class: B, shape: list, length: 9, into: a.0}}, {visit: a}": 2,
	} {
		if got := len(amounts(t, build(t, "classes: {A: {slots: 2}, B: {slots: 1}}\nprogram: ["+steps+"]"), trace.OpGet)); got != want {
			t.Errorf("%s: %d loads, want %d", steps, got, want)
		}
	}
}

func TestMistakesWithThreadsAndWeakSlots(t *testing.T) {
	before := runtime.NumGoroutine()
	for source, want := range map[string]string{
		"program: [{let: {n: 1}}, {threads: 2, do: {let: {n: 2}}}]":                                                                      `assigns "n" outside the threads too`,
		"program: [{threads: 2, do: {let: {n: 2}}}, {collect: n}]":                                                                       `"n" belongs to the threads`,
		"program: {threads: 9, as: i, do: [{work: 1ms}, {collect: 1 / (i - 5) ^ 2}, {work: 1ms}]}":                                       `divides by zero`,
		"{classes: {A: {fields: [to]}}, variables: [a], program: {get: a.to}}":                                                           `a is null`,
		"program: {threads: 0, do: []}":                                                                                                  `must be 1 or more`,
		"program: {threads: 1000, do: {repeat: 1e8, do: {work: 1ms}}}":                                                                   `at least 100000000000 events`,
		"program: {arrivals: {count: 1}, do: []}":                                                                                        `give either rate`,
		"program: {arrivals: {count: 1, rate: 0}, do: []}":                                                                               `rate: it must be above 0`,
		"program: {arrivals: {count: 1, rate: 1e-99}, do: []}":                                                                           `arrives later than the limit`,
		"{classes: {A: {fields: [to], weak: [too]}}, program: []}":                                                                       `unknown field "too"`,
		"{classes: {A: {slots: 1, weak: 0, soft: 0}}, program: []}":                                                                      `more than one strength`,
		"{classes: {A: {slots: 1, ephemeron: {0: 1}}}, program: []}":                                                                     `index 1 is out of range`,
		"{classes: {A: {slots: 1, weak: 0}}, program: {new: {class: A, shape: list, length: 2}}}":                                        `slot 0, which is not strong`,
		"{classes: {A: {}}, program: [{new: {class: A, into: a}}, {unpin: a}]}":                                                          `is not pinned`,
		"{classes: {A: {}}, collections: {c: {capacity: 1, hold: soft}}, program: {cache: {class: A, into: c.0, capacity: 1, keys: 1}}}": `does not keep a cache alive`,
	} {
		if _, err := tryBuild(t, source); err == nil || !regexp.MustCompile(`^s.yaml:1: .*`+want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
	if left := runtime.NumGoroutine() - before; left > 0 {
		t.Errorf("%d threads are left suspended", left)
	}
}
