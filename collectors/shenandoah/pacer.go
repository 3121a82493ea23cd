package shenandoah

import (
	"github.com/gcsim-project/gcsim/collectors/relocating"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// The pacer taxes each region that the program takes, and credits each byte that the collector gets through,
// at a rate that lets a phase end before the free memory does. Between cycles the control thread gives the
// credit, for what it has seen allocated, during the last cycle too. A program in debt sleeps, and only a periodic task
// wakes it. So one that allocates 2% of the heap between two turns of the control thread loses most of its time, as in HotSpot.
type pacer struct {
	heap        *relocating.Heap
	scale       float64
	budget, tax float64
	// The heap's Taken, as far as it has been taxed, and as far as the control thread has seen it.
	taxed, seen object.Bytes
	// progress is what this marking has reached, and marked what the last ones did.
	progress object.Bytes
	marked   relocating.Window

	// A sleeping program next looks at the budget at wakeAt, and goes on at deadline whatever that says.
	asleep           bool
	wakeAt, deadline object.Nanos
	controlAt        object.Nanos
	noted            bool
}

const (
	// The shares that are free of tax: of the heap between cycles, and of the free memory in a phase.
	idleSlack, cycleSlack = 0.02, 0.1
	surcharge             = 1.1
	// A marking thread reports a region's live bytes once it has counted this many there, and otherwise only at the end.
	reportedLive = 512 * object.KiB
	// How often the control thread looks at a changing heap, and how often sleepers are woken.
	controlInterval, wakeInterval = object.Millisecond, 10 * object.Millisecond
)

func newPacer(h *relocating.Heap, scale float64) pacer {
	p := pacer{heap: h, scale: scale, marked: relocating.Window{Length: 5}}
	p.startIdle()
	return p
}

func (p *pacer) restart(slack, tax float64) { p.budget, p.tax, p.progress = slack*tax, tax, 0 }

func (p *pacer) startIdle() {
	p.restart(idleSlack*float64(p.heap.Env.Heap.Limit()), 1)
	p.controlAt = p.heap.Env.Now() + scaled(controlInterval, p.scale)
}

// startPhase spreads so much work over the free memory.
func (p *pacer) startPhase(work object.Bytes, leastTax float64) {
	free := float64(p.heap.Available())
	p.restart(cycleSlack*free, surcharge*max(float64(work)/max((1-cycleSlack)*free, 1), leastTax))
}

// startMarking expects as much to be live as lately, or at first a tenth of the heap.
func (p *pacer) startMarking() {
	live, _ := p.marked.Spread()
	if live == 0 {
		live = float64(p.heap.Env.Heap.Limit() / 10)
	}
	p.startPhase(object.Bytes(live), 0)
}

func (p *pacer) endMarking() { p.marked.Add(float64(p.progress)) }

func (p *pacer) credit(bytes object.Bytes) { p.budget += float64(bytes) }

// creditMarking gives nothing where regions are too small to be reported. The program then gets one for each longest delay.
func (p *pacer) creditMarking(bytes object.Bytes) {
	if p.progress += bytes; p.heap.Granule > reportedLive {
		p.credit(bytes)
	}
}

// acknowledge credits what was allocated since the control thread last looked.
func (p *pacer) acknowledge() {
	p.credit(p.heap.Taken - p.seen)
	p.seen = p.heap.Taken
}

// controlWakes reports whether the control thread's turn has come.
func (p *pacer) controlWakes() bool {
	now := p.heap.Env.Now()
	if now < p.controlAt {
		return false
	}
	p.controlAt = now + scaled(controlInterval, p.scale)
	p.note()
	return true
}

// charge taxes the regions taken since it was last called, and so many bytes ahead. It sends a program in debt to sleep.
func (p *pacer) charge(ahead object.Bytes) {
	h := p.heap
	bytes := h.Taken + ahead - p.taxed
	p.taxed, p.budget = h.Taken+ahead, p.budget-float64(p.tax*float64(bytes))
	if bytes <= 0 || p.budget >= 0 || p.asleep || h.Env.Restrained || !h.Env.Options.Switch("pacing") {
		return
	}
	h.Env.Heap.Count(heap.AllocationStalls, 1)
	// Real threads sleep side by side, each for its own region, whereas here each sleep holds them all up.
	delay := scaled(h.Env.Options.Time("max-delay"), p.scale) / object.Nanos(max(h.Env.Heap.Machine.Busy(), 1))
	p.asleep, p.deadline = true, h.Env.Now()+delay
	p.setAlarm()
}

func (p *pacer) setAlarm() {
	interval := scaled(wakeInterval, p.scale)
	p.wakeAt = min((p.heap.Env.Now()/interval+1)*interval, p.deadline)
}

// waits reports whether the program is still asleep.
func (p *pacer) waits() bool {
	if now := p.heap.Env.Now(); p.asleep && now >= p.wakeAt {
		p.asleep = p.budget < 0 && now < p.deadline
		p.setAlarm()
	}
	return p.asleep
}

func (p *pacer) wake() { p.asleep = false }

// sleep lets time pass, with no cycle under way, until the program or the control thread wakes.
func (p *pacer) sleep() {
	env := p.heap.Env
	env.Heap.Machine.Idle(1000 * machine.Picos(max(min(p.wakeAt, p.controlAt)-env.Now(), 0)))
}

// note tells the user if sleeping between cycles has taken much of the time so far.
func (p *pacer) note() {
	env := p.heap.Env
	switch much := object.Nanos(env.Heap.Machine.Idled()/1000) > env.Now()/4; {
	case much == p.noted:
		return
	case much:
		env.Note("pacing", "The pacer kept the program asleep between cycles for over a quarter of the time, as HotSpot's does to one that allocates so fast; pacing=false turns it off.")
	default:
		env.Note("pacing", "")
	}
	p.noted = !p.noted
}
