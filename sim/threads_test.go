package sim_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

const ms = int64(object.Millisecond)

// timed replays events, with ";" between them, where nothing costs but work, and a pause, which takes 1 ms.
func timed(t *testing.T, cores int, events string) *sim.Result {
	t.Helper()
	c := config(t, "marksweep", object.MiB)
	c.Cores, c.Costs = cores, &sim.Profile{PauseThreshold: 10 * object.Microsecond, Caches: sim.DefaultProfile().Caches}
	c.Costs.Costs[heap.Pauses].Time = machine.Picos(ms * 1000)
	return run(t, read(t, "gcsim-trace 2\n"+strings.ReplaceAll(events, ";", "\n")+"\n"), c)
}

func TestThreadsArrivalsAndPausesTakeTheTimesOfAPaperSchedule(t *testing.T) {
	const request = "scope.r.max_ns"
	turns := strings.Repeat("thread main;work 1ms;thread b;work 1ms;thread c;work 1ms;", 10)
	for _, c := range []struct {
		name, events string
		cores        int
		want         map[string]float64 // times in ms
	}{
		{"side by side", "work 10ms;thread b;work 10ms", 0, map[string]float64{"total_ns": 10, "cpu_ns": 20, "throughput": 1}},
		{"one core", "work 10ms;thread b;work 10ms", 1, map[string]float64{"total_ns": 20, "cpu_ns": 20}},
		{"a core each by default", turns, 0, map[string]float64{"total_ns": 10}},
		{"three on two cores", turns, 2, map[string]float64{"total_ns": 15, "cpu_ns": 30}},
		{"a pause delays a thread that is ahead", "work 10ms;thread b;work 2ms;collect", 0, map[string]float64{"total_ns": 11, "throughput": 12.0 / 14}},
		{"and one that is behind", "work 2ms;collect;thread b;enter r;work 10ms;leave", 0, map[string]float64{"total_ns": 11, request: 11}},
		{"but not one that has finished", "work 2ms;collect;thread b;enter r;work 1ms;leave", 0, map[string]float64{"total_ns": 3, request: 1}},
		{"nor one that idles through it", "thread b;enter r at=5ms;thread main;work 1ms;collect;thread b;work 1ms;leave", 0, map[string]float64{"total_ns": 6, request: 1}},
		{"an arrival in a pause waits for its end", "work 1ms;collect;thread b;enter r at=1.25ms;work 1ms;leave", 0, map[string]float64{request: 1.75}},
		{"a queue", "enter r at=1ms;collect;work 1ms;leave;enter r at=1.5ms;work 2ms;leave", 0, map[string]float64{request: 3.5, "total_ns": 5, "throughput": 0.75, "cpu_ns": 4}},
		{"time to safepoint", "work 5ms no-safepoint;thread b;work 2ms;collect", 0, map[string]float64{"pause_max_ns": 4, "total_ns": 6}},
		{"a request needs no core to end", "enter r at=1ms;work 10ms;thread b;enter q at=2ms;work 10ms;thread main;leave;thread b;leave", 1, map[string]float64{request: 10, "scope.q.max_ns": 19}},
		{"nor a thread to idle", "work 1ms;collect;thread b;enter r at=5ms;work 1ms;leave", 1, map[string]float64{"throughput": 2.0 / 3}},
		{"epoch", "work 9ms;thread b;collect;epoch;enter r at=1ms;work 1ms;leave", 0, map[string]float64{request: 1, "total_ns": 10}},
		{"from a label", "#gcsim: from x;work 100ms;thread b;work 1ms;label x;work 1ms", 0, map[string]float64{"total_ns": 99}},
		{"sync", "work 3ms;collect;sync;thread b;enter r at=1ms;work 1ms;leave", 0, map[string]float64{"total_ns": 6, request: 1, "throughput": 0.8}},
	} {
		r := timed(t, c.cores, c.events)
		for name, want := range c.want {
			if strings.HasSuffix(name, "_ns") {
				want *= float64(ms)
			}
			if got := r.Metrics[name].Float(); math.Abs(got-want) > 1e-9 {
				t.Errorf("%s: %s is %v, want %v", c.name, name, got, want)
			}
		}
	}
}

func TestLatenciesEqualThoseOfAServerThatIsSteppedAMicrosecondAtATime(t *testing.T) {
	const workers, length, pause, pauseEvery = 3, 200_000, 1000, 20_000 // microseconds
	type job struct{ arrives, work int }
	type line struct {
		at   int
		text string
	}
	random := rand.New(rand.NewPCG(1, 1))
	var queues [workers][]job
	var free [workers]int
	var lines []line
	for at := 0; at < length; at += 1 + int(100*random.ExpFloat64()) {
		w, j := slices.Index(free[:], slices.Min(free[:])), job{at, 1 + random.IntN(200)}
		start := max(at, free[w])
		queues[w], free[w] = append(queues[w], j), start+j.work
		lines = append(lines, line{start, fmt.Sprintf("thread w%d;enter r at=%dus;work %dus;", w, at, j.work)}, line{free[w], fmt.Sprintf("thread w%d;leave;", w)})
	}
	for at := pauseEvery; at < length; at += pauseEvery {
		lines = append(lines, line{at, fmt.Sprintf("thread main;enter - at=%dus;collect;leave;", at)})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	var events strings.Builder
	for _, l := range lines {
		events.WriteString(l.text)
	}

	var want []object.Nanos
	for _, queue := range queues {
		for now := 0; len(queue) > 0; now++ {
			if paused := now >= pauseEvery && now < length && now%pauseEvery < pause; paused || now < queue[0].arrives {
				continue
			}
			if queue[0].work--; queue[0].work == 0 {
				want, queue = append(want, object.Nanos(now+1-queue[0].arrives)*object.Microsecond), queue[1:]
			}
		}
	}
	slices.Sort(want)
	if got := timed(t, 0, events.String()).Scopes["r"]; !slices.Equal(got, want) || sim.Percentile(want, 99) < 900*object.Microsecond {
		t.Errorf("the 99th percentile is %v, want %v; the longest %v, want %v", sim.Percentile(got, 99), sim.Percentile(want, 99), slices.Max(got), slices.Max(want))
	}
}

// allocators is a trace of threads that each keep a list, and then make garbage.
func allocators(threads, garbage int) string {
	var text strings.Builder
	text.WriteString("gcsim-trace 2\nclass Node size=64 slots=1\nnew 1 Node list\n")
	const live = 8000
	for i := 2; i <= live; i++ {
		fmt.Fprintf(&text, "new %d Node %d.0\n", i, i-1)
	}
	text.WriteString("sync\n")
	for i := range garbage {
		if w := i / 10 % threads; i%10 == 0 {
			fmt.Fprintf(&text, "thread %s\nwork 5us\n", map[bool]string{true: "main", false: fmt.Sprint("w", w)}[w == 0])
		}
		fmt.Fprintf(&text, "new %d Node t%d\n", live+1+i, i/10%threads)
	}
	return text.String()
}

func TestACollectorsThreadsSlowTheProgramOnlyWhereCoresAreShort(t *testing.T) {
	tr := read(t, allocators(4, 100_000))
	total, background := map[int]float64{}, 0.0
	for _, cores := range []int{4, 5, 8} {
		c := config(t, "concurrent", 2*object.MiB)
		c.Cores = cores
		m := run(t, tr, c).Metrics
		total[cores], background = m["total_ns"].Float(), m["phase.marking_ns"].Float()
	}
	// With no core to spare, the marker's time is shared out among the four.
	if lost := total[4] - total[5]; total[5] != total[8] || lost < 0.15*background || lost > 0.5*background {
		t.Errorf("elapsed times by cores are %v, and marking takes %v", total, background)
	}
}

func TestAllocationBuffersWasteAboutAHundredthOfTheNursery(t *testing.T) {
	eden := func(threads int) float64 {
		r := run(t, read(t, allocators(threads, 100_000)), config(t, "generational:nursery=1MiB", 16*object.MiB))
		return float64(r.Pauses[3].Freed)
	}
	if waste := 1 - eden(4)/eden(1); waste < 0.001 || waste > 0.01 {
		t.Errorf("the buffers waste %.2f%%", 100*waste)
	}
}

func TestALocalCollectionExaminesOnlyItsOwnThreadsObjects(t *testing.T) {
	r := timed(t, 0, "class A size=100 slots=1;class B size=7 slots=1;enter a local;new 1 A x;new 2 A y;"+
		"thread b;enter b local;new 3 B z;set 3.0 2;new 4 B w;set w null;thread main;set x null;set y null;collect;leave")
	if freed := r.Metrics["freed_bytes"].Int(); r.Status != sim.OK || freed != 100 {
		t.Errorf("the run is %s (%s), and freed %d bytes, want 100", r.Status, r.Detail, freed)
	}
}

func TestNoFinalizationHoldsWhileAnyThreadIsInside(t *testing.T) {
	const inside = "class F size=8 finalizer=1us hints=timely;enter a no-finalization;thread b;new 1 F x;set x null;collect 2"
	for events, want := range map[string]int64{inside: 0, inside + ";thread main;leave": 1} {
		if m := timed(t, 0, events).Metrics; m["finalizers_run"].Int() != want || m["timely_lag_max_events"].Int() != 0 {
			t.Errorf("%s: %v finalizers ran, with a lag of %v", events, m["finalizers_run"], m["timely_lag_max_events"])
		}
	}
}

func TestThreadedRunsAreTheSameBatchedOrNotAndKeepTimeInOrder(t *testing.T) {
	for seed := range uint64(4) {
		f := tracetest.Features{Events: 1500, Threads: 4, Collects: true}
		if seed%2 == 0 {
			f.Pragmas = object.NoDelay | object.NoFinalization | object.Local
		}
		tr := read(t, tracetest.Generate(seed, f).Text())
		for _, name := range all.Collectors().Names() {
			c := config(t, name, 64*object.KiB)
			c.Cores = 1 + int(seed)
			batched := run(t, tr, c)
			c.Unbatched = true
			if !reflect.DeepEqual(batched, run(t, tr, c)) || batched.Status == sim.Failed {
				t.Errorf("seed %d, %s: batching changes the result, or it fails: %s", seed, name, batched.Detail)
			}
			m := batched.Metrics
			if !slices.IsSortedFunc(batched.Samples, func(a, b sim.Sample) int { return cmp.Compare(a.Time, b.Time) }) ||
				m["pause_total_ns"].Int() > m["total_ns"].Int() || m["mutator_ns"].Int() > int64(c.Cores)*m["total_ns"].Int() {
				t.Errorf("seed %d, %s: the times disagree: %v", seed, name, m)
			}
		}
	}
}
