package sim

import (
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Heap returns the run's heap, to look at.
func (s *Replay) Heap() *heap.Heap { return s.heap }

// Runtime returns the run's runtime, to look at. To make it work, use Do.
func (s *Replay) Runtime() *collectors.Runtime { return s.runtime }

// Event returns the number of the last event replayed.
func (s *Replay) Event() int64 { return s.event }

// Returned gives what the last event returned to the program: the bytes that a
// collect freed, or that a finalize finalized. It reports false for other events.
func (s *Replay) Returned() (object.Bytes, bool) {
	switch s.op {
	case trace.OpFinalize:
		return s.finalizedByCall, true
	case trace.OpCollect, trace.OpCollectGeneration:
		if s.freeing.event != s.event {
			return 0, true
		}
		return s.freedBytes - s.freedBefore, true
	default:
		return 0, false
	}
}

// Result measures the run so far, and changes nothing that a later Result would show.
func (s *Replay) Result() *Result {
	s.creditSweep(s.heap.SweptBytes)
	r := &Result{
		Status: s.status, Detail: s.detail, From: s.measuredFrom, Notes: s.runtime.Notes(), Metrics: Metrics{}, Pauses: slices.Clone(s.pauses),
		Samples: slices.Compact(slices.Concat(s.kept, s.closing())), Scopes: map[string][]object.Nanos{},
	}
	for _, m := range AllMetrics() {
		r.Metrics[m.Name] = Value{}
	}
	s.measureHeap(r.Metrics)
	s.measureWork(r.Metrics)
	s.measureHints(r.Metrics)
	s.measureTime(r)
	if s.mapper != nil {
		r.HeapMap = s.mapper.heapMap()
	}
	return r
}

func (s *Replay) measureHeap(m Metrics) {
	m["events"] = Whole(s.event)
	m["allocated_objects"], m["allocated_bytes"] = Whole(s.allocatedObjects), Whole(s.allocatedBytes)
	m["live_bytes_max"], m["live_bytes_end"] = Whole(s.livePeak()), Whole(s.liveBytes())
	m["live_objects_end"] = Whole(s.allocatedObjects - s.deadObjects)
	m["freed_objects"], m["freed_bytes"] = Whole(s.freedObjects), Whole(s.freedBytes)
	m["floating_bytes_end"], m["floating_bytes_max"] = Whole(s.floatingBytes()), Whole(max(s.floatingMax, s.floatingBytes()))
	m["heap_used_max"], m["metadata_bytes"] = Whole(s.usedMax), Whole(max(s.tablesMax, s.heap.TableBytes()))
	if n := s.freedObjects - s.freedAtOrigin; n > 0 {
		m["reclaim_delay_p50_ns"], m["reclaim_delay_p99_ns"] = Whole(s.delays.percentile(n, 50)), Whole(s.delays.percentile(n, 99))
		m["reclaim_delay_max_ns"] = Whole(s.delays.most)
	}
}

// totals are the running sums of which a run reports the part after its origin.
type totals struct {
	event                                int64
	now, mutator, finalizer              object.Nanos
	background                           heap.Picos
	counts                               heap.Counts
	collections, young, full, concurrent int64
	allocated, traced, promoted          object.Bytes
}

func (s *Replay) totals() totals {
	h := s.heap
	return totals{
		s.event, s.Now(), s.mutatorTime(), s.finalizerTime, h.Total() - h.Delay(), *h.Counts(),
		h.Collections, h.YoungCollections, h.FullCollections, h.ConcurrentCycles, s.allocatedBytes, h.TracedBytes, h.PromotedBytes,
	}
}

func (s *Replay) measureWork(m Metrics) {
	h, now, then := s.heap, s.totals(), &s.origin
	var counts heap.Counts
	for w := range counts {
		if !s.ideal {
			counts[w] = now.counts[w] - then.counts[w]
		}
	}
	m["collections"], m["young_collections"] = Whole(now.collections-then.collections), Whole(now.young-then.young)
	m["full_collections"], m["concurrent_cycles"] = Whole(now.full-then.full), Whole(now.concurrent-then.concurrent)
	m["marked_objects"], m["traced_bytes"] = Whole(counts[heap.MarkedObjects]), Whole(now.traced-then.traced)
	m["copied_bytes"], m["promoted_bytes"] = Whole(counts[heap.CopiedBytes]), Whole(now.promoted-then.promoted)
	m["mark_cons"] = Fraction(float64(now.traced-then.traced) / float64(max(now.allocated-then.allocated, 1)))
	// Rounding the running sum makes the phases add up to the total exactly.
	var sum heap.Picos
	for w, info := range heap.Works {
		before, phase := sum, "phase."+info.Phase+"_ns"
		sum += heap.Picos(counts[w]) * h.Price(heap.Work(w))
		m["work."+info.Name], m[phase] = Whole(counts[w]), Whole(m[phase].Int()+int64(sum/1000-before/1000))
	}
	m["gc_total_ns"] = Whole(sum / 1000)
}

func (s *Replay) measureHints(m Metrics) {
	lag := s.lagMax
	if s.detailed {
		s.heap.Each(func(r heap.Ref) {
			if l := s.lives.At(uint32(r)); l.timely && l.died != 0 && l.finalized == 0 {
				lag = max(lag, s.lagClock()-l.lagFrom)
			}
		})
	}
	m["finalizers_run"], m["timely_lag_max_events"], m["resource_stalls"] = Whole(s.finalizersRun), Whole(lag), Whole(s.stalls)
	m["delay_violations"], m["finalization_violations"] = Whole(s.delayViolations), Whole(s.finalizationViolations)
	m["local_violations"], m["false_keystones"] = Whole(s.localViolations), Whole(s.falseKeystones)
}

func (s *Replay) measureTime(r *Result) {
	m, now, then := r.Metrics, s.totals(), &s.origin
	total, mutator, finalizer := now.now-then.now, now.mutator-then.mutator, now.finalizer-then.finalizer
	m["mutator_ns"], m["finalizer_ns"], m["total_ns"] = Whole(mutator), Whole(finalizer), Whole(total)
	m["cpu_ns"] = Whole(total + object.Nanos((now.background-then.background)/1000))
	if m["throughput"] = Fraction(1); total > 0 {
		m["throughput"] = Fraction(float64(mutator+finalizer) / float64(total))
	}
	durations := make([]object.Nanos, len(r.Pauses))
	var paused object.Nanos
	for i, p := range r.Pauses {
		durations[i], paused = p.Duration, paused+p.Duration
	}
	m["pauses"], m["pause_total_ns"] = Whole(len(durations)), Whole(paused)
	m.setPercentiles("pause_", durations)
	r.Timeline = s.timeline.timeline(now.now, object.Nanos(s.heap.Delay()/1000))
	m["mmu_1ms"] = Fraction(r.Timeline.MMU(object.Millisecond))
	m["mmu_10ms"] = Fraction(r.Timeline.MMU(10 * object.Millisecond))
	m["mmu_100ms"] = Fraction(r.Timeline.MMU(100 * object.Millisecond))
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
		name := s.trace.Names[i]
		r.Scopes[name] = *s.latencies.At(i)
		m.setPercentiles("scope."+name+".", r.Scopes[name])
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
