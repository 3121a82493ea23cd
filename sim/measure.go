package sim

import (
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// result measures the run so far. A collector that works for free has no counters.
func (s *statistics) result(names []string, free bool) *Result {
	s.creditSweep(s.driver.Heap().Log.Swept)
	r := &Result{
		From: s.from, Cores: s.clock.machine.Cores(), Metrics: Metrics{}, Pauses: slices.Clone(s.pauses),
		Samples: slices.Compact(slices.Concat(s.samples.kept, s.samples.closing(s.sample()))), Scopes: map[string][]object.Nanos{},
	}
	for _, m := range AllMetrics() {
		r.Metrics[m.Name] = Value{}
	}
	s.measureHeap(r.Metrics)
	s.measureWork(r.Metrics, free)
	s.measureTime(r)
	r.Work = s.work()
	s.measureScopes(r, names)
	if s.mapper != nil {
		r.HeapMap = s.mapper.heapMap()
	}
	return r
}

func (s *statistics) measureHeap(m Metrics) {
	o, v := s.oracle, &s.violations
	m["events"] = Whole(s.clock.event)
	m["allocated_objects"], m["allocated_bytes"] = Whole(o.born.objects), Whole(o.born.bytes)
	m["live_bytes_max"], m["live_bytes_end"], m["live_objects_end"] = Whole(o.livePeak()), Whole(o.liveBytes()), Whole(o.born.objects-o.dead.objects)
	m["freed_objects"], m["freed_bytes"] = Whole(o.freed.objects), Whole(o.freed.bytes)
	m["floating_bytes_end"], m["floating_bytes_max"] = Whole(o.floatingBytes()), Whole(max(s.floatingMax, o.floatingBytes()))
	m["heap_used_max"], m["metadata_bytes"] = Whole(s.usedMax), Whole(max(s.tablesMax, s.driver.TableBytes()))
	m["timely_lag_max_events"], m["false_keystones"] = Whole(o.longestLag()), Whole(v.keystones)
	m["delay_violations"], m["finalization_violations"], m["local_violations"] = Whole(v.delay), Whole(v.finalization), Whole(v.local)
	if n := o.freed.objects - s.origin.freed; n > 0 {
		m["reclaim_delay_p50_ns"], m["reclaim_delay_p99_ns"] = Whole(s.delays.percentile(n, 50)), Whole(s.delays.percentile(n, 99))
		m["reclaim_delay_max_ns"] = Whole(s.delays.most)
	}
}

// totals are the running sums of which a run reports the part after its origin.
type totals struct {
	event, accesses, freed, cleared  int64
	now, mutator, finalizer, stalled object.Nanos
	// serial and active sum the threads' time on a core, and when not idle.
	serial, active object.Nanos
	shares         machine.Shares
	background     machine.Picos
	counts         machine.Counts
	log            heap.Log
	allocated      object.Bytes
	idled          machine.Picos
}

func (s *statistics) totals() totals {
	c, m := s.clock, s.clock.machine
	end, pending := c.forecast()
	return totals{c.event, c.accesses, s.oracle.freed.objects, s.oracle.cleared, end, c.program(), c.finalizers, nanos(m.Stalled()), c.serial(), c.active() + pending, *m.Shares(), m.Total() - m.Delay(), *m.Counts(), s.driver.Heap().Log, s.oracle.born.bytes, m.Idled()}
}

func (s *statistics) measureWork(m Metrics, free bool) {
	now, then := s.totals(), &s.origin
	a, b := &then.log, &now.log
	m["collections"], m["young_collections"] = Whole(b.Collections-a.Collections), Whole(b.Young-a.Young)
	m["full_collections"], m["concurrent_cycles"] = Whole(b.Full-a.Full), Whole(b.Concurrent-a.Concurrent)
	m["traced_bytes"], m["promoted_bytes"] = Whole(b.Traced-a.Traced), Whole(b.Promoted-a.Promoted)
	m["weak_cleared"] = Whole(now.cleared - then.cleared)
	m["mark_cons"] = Fraction(float64(b.Traced-a.Traced) / float64(max(now.allocated-then.allocated, 1)))
	// Rounding the running sum makes the phases add up to the total exactly.
	var sum machine.Picos
	for w, counter := range machine.Counters() {
		before, phase, n := sum, "phase."+counter.Phase+"_ns", now.counts[w]-then.counts[w]
		if free {
			n = 0
		}
		sum += machine.Picos(n) * s.clock.machine.Price(machine.Work(w))
		m["work."+counter.Name], m[phase] = Whole(n), Whole(m[phase].Int()+int64(nanos(sum)-nanos(before)))
	}
	m["gc_total_ns"], m["marked_objects"], m["copied_bytes"] = Whole(nanos(sum)), m["work.marked_objects"], m["work.copied_bytes"]
}

func (s *statistics) work() (w Work) {
	now, then := s.totals(), &s.origin
	w.Events, w.Accesses = now.event-then.event, now.accesses-then.accesses
	for i := range machine.Counters() {
		w.Paused[i] = now.shares.Paused[i] - then.shares.Paused[i]
		w.Elapsed[i] = now.elapsed(i) - then.elapsed(i)
	}
	return w
}

// elapsed returns the work of one kind that was done on the program's core, or that it waited for.
func (t *totals) elapsed(w int) int64 {
	return t.counts[w] - t.shares.Offloaded[w] + t.shares.Awaited[w] + t.shares.Program[w]
}

func (s *statistics) measureTime(r *Result) {
	m, now, then := r.Metrics, s.totals(), &s.origin
	total, mutator, finalizer := now.now-then.now, now.mutator-then.mutator, now.finalizer-then.finalizer
	m["mutator_ns"], m["finalizer_ns"], m["total_ns"] = Whole(mutator), Whole(finalizer), Whole(total)
	m["stall_ns"] = Whole(now.stalled - then.stalled)
	m["paced_ns"] = Whole(nanos(now.idled - then.idled))
	m["cpu_ns"] = Whole(now.serial - then.serial + nanos(now.background-then.background))
	if m["throughput"] = Fraction(1); now.active > then.active {
		m["throughput"] = Fraction(min(float64(mutator)/float64(now.active-then.active), 1))
	}
	durations := make([]object.Nanos, len(r.Pauses))
	var paused object.Nanos
	for i, p := range r.Pauses {
		durations[i], paused = p.Duration, paused+p.Duration
	}
	m["pauses"], m["pause_total_ns"] = Whole(len(durations)), Whole(paused)
	m.setPercentiles("pause_", durations)
	loss := s.loss // a copy, as measuring changes nothing
	r.Timeline = s.timeline.timeline(now.now, loss.by(s.clock, s.clock.machine.Delay()))
	m["mmu_1ms"] = Fraction(r.Timeline.MMU(object.Millisecond))
	m["mmu_10ms"] = Fraction(r.Timeline.MMU(10 * object.Millisecond))
	m["mmu_100ms"] = Fraction(r.Timeline.MMU(100 * object.Millisecond))
}

func (s *statistics) measureScopes(r *Result, names []string) {
	var visited []uint32
	for i := range uint32(s.latencies.Len()) {
		if len(*s.latencies.At(i)) > 0 {
			visited = append(visited, i)
		}
	}
	if len(visited) > MaxScopes {
		r.Notes = append(r.Notes, fmt.Sprintf("Of %d named scopes, only the %d with the most visits have latency figures.", len(visited), MaxScopes))
		slices.SortStableFunc(visited, func(a, b uint32) int { return len(*s.latencies.At(b)) - len(*s.latencies.At(a)) })
		visited = visited[:MaxScopes]
	}
	for _, i := range visited {
		name := names[i]
		r.Scopes[name] = *s.latencies.At(i)
		r.Metrics.setPercentiles("scope."+name+".", r.Scopes[name])
	}
}

// setPercentiles sorts times, and sets the metrics of their distribution.
func (m Metrics) setPercentiles(prefix string, times []object.Nanos) {
	slices.Sort(times)
	for _, r := range ranks {
		if len(times) > 0 {
			m[prefix+r.suffix] = Whole(Percentile(times, r.percent))
		}
	}
}
