package concurrent

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// A target says how large the heap may grow. Like all of the pacer's sizes, these are bytes
// occupied: what the last cycle marked, and all that was allocated since.
type target struct {
	// goal is where marking should end, and hard where it must if there is more to mark than last time.
	goal, hard object.Bytes
	// earliest is the lowest trigger, and runway the least that a cycle lets the program allocate.
	earliest, runway object.Bytes
	// ceiling is where memory runs out.
	ceiling object.Bytes
}

// under returns the target for a heap that runs out at a ceiling. Go has none. A
// tenth of the room is kept back, so that a cycle which runs late can still end in time.
func (t target) under(ceiling, marked object.Bytes) target {
	if most := ceiling - max(ceiling-marked, 0)/10; t.goal+t.runway > most {
		t.goal, t.earliest, t.runway = min(t.goal, most), 0, 0
	}
	t.ceiling = ceiling
	return t
}

// A pacer decides when a cycle starts, and how much marking an allocation owes, so that
// marking ends at the goal. It follows the pacer of Go 1.26, and knows nothing of a heap.
// Its unit of work is a byte of references scanned.
type pacer struct {
	// marked is what the last cycle kept, the objects born during it included.
	marked object.Bytes
	// scanned and roots are the last cycle's work in objects and in roots.
	scanned, roots object.Bytes
	// consMark holds the last few cycles' ratios of allocation to work, each per unit of CPU time.
	consMark [5]float64

	// triggered is what was occupied when the cycle under way began, and worst its work if all that is alive.
	triggered, worst object.Bytes
}

const (
	// backgroundShare is the share of the cores that marking should take.
	backgroundShare = 0.25
	// The trigger lies between these shares of the way from the marked bytes to the goal. An earlier one
	// would keep too much that is born black, and a later one would leave no margin.
	earliestTrigger, latestTrigger = 45.0 / 64, 61.0 / 64
	// smallHeap is Go's least goal at GOGC=100. It is also runway enough for a cycle that has little to scan.
	smallHeap = 4 * object.MiB
	// overshoot scales a goal that the heap has passed already.
	overshoot = 1.1
	// leastWork keeps the assists going when the estimates say that marking is over.
	leastWork object.Bytes = 1000
)

func scale(n object.Bytes, by float64) object.Bytes {
	const most = 1 << 60 // beyond any heap, and far from overflow
	return object.Bytes(min(float64(n)*by, most))
}

func (p *pacer) expectedWork() object.Bytes { return p.scanned + p.roots }

// trigger returns how many bytes may be occupied before a cycle starts.
func (p *pacer) trigger(t target) object.Bytes {
	if p.marked >= t.goal {
		return t.goal
	}
	// The runway is what the program allocates while the background alone does the work.
	// The worst of the recent ratios is used, as a late start costs more than an early one.
	runway := scale(p.expectedWork(), slices.Max(p.consMark[:])*(1-backgroundShare)/backgroundShare)
	earliest := max(p.marked+scale(t.goal-p.marked, earliestTrigger), t.earliest)
	latest := max(p.marked+scale(t.goal-p.marked, latestTrigger), t.goal-smallHeap)
	return max(min(t.goal-runway, latest), earliest)
}

// start begins a cycle. The objects and roots that are new since the last one began hold fresh bytes of references.
func (p *pacer) start(occupied, fresh object.Bytes) {
	p.triggered, p.worst = occupied, p.expectedWork()+fresh
}

// assistRatio returns the work that a byte of allocation owes, once so much is occupied and so much work is done.
func (p *pacer) assistRatio(t target, occupied, done object.Bytes) float64 {
	goal, work := t.goal, p.expectedWork()
	if t.runway > 0 {
		goal = max(goal, p.triggered+t.runway)
	}
	// Tardy objects can make a cycle longer than the worst that was foreseen.
	worst := max(p.worst, done+done/8)
	if done > work {
		// The live heap has grown. Keep the pace, and let the heap grow too, up to the hard goal.
		stretched := p.triggered + scale(max(goal-p.triggered, 0), float64(worst)/float64(max(work, 1)))
		goal, work = min(stretched, max(t.hard, goal)), worst
	}
	if occupied >= goal {
		goal, work = scale(goal, overshoot), worst
	}
	return float64(max(work-done, leastWork)) / float64(max(min(goal, t.ceiling)-occupied, 1))
}

// A cycle is what the pacer learns of a finished one.
type cycle struct {
	// occupied is the heap when marking ended, and marked what is left of it.
	occupied, marked object.Bytes
	scanned, roots   object.Bytes
	// assists and workers are the shares of all cores' time that they spent on marking.
	assists, workers float64
}

// finish learns from a cycle.
func (p *pacer) finish(c cycle) {
	p.marked, p.scanned, p.roots = c.marked, c.scanned, c.roots
	if c.occupied <= p.triggered {
		return // the program stood still, which says nothing of its speed
	}
	// Workers beyond the background's share ran on idle cores, and took nothing from the program.
	program := max(1-backgroundShare-c.assists, 0.01)
	marking := max(c.workers, backgroundShare) + c.assists
	copy(p.consMark[1:], p.consMark[:])
	p.consMark[0] = float64(c.occupied-p.triggered) / program / (float64(max(p.expectedWork(), 1)) / marking)
}
