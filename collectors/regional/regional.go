package regional

import (
	"cmp"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector regional.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "regional", About: "evacuates as many regions as fit a pause target, and marks concurrently", New: createRegional,
		Options: []collectors.Option{
			{Name: "pause", Type: collectors.Time, Default: "10ms", Min: 1, Max: 1e12, Live: true, Try: []string{"500us", "1ms", "2ms", "5ms", "10ms", "50ms"},
				Help: "the pause target"},
			{Name: "region", Type: collectors.Size, Min: 256,
				Help: "the size of a region (default: 1/512 of the heap, and small enough to evacuate well within the target)"},
			{Name: "occupancy", Type: collectors.Number, Default: "0.45", Min: 0.01, Max: 1, Live: true, Try: []string{"0.3", "0.45", "0.6"},
				Help: "the share of the heap that old objects may fill before marking starts"},
			{Name: "tenure", Type: collectors.Whole, Default: "1", Max: maxAge, Live: true, Try: []string{"0", "1", "3"},
				Help: "the greatest age in a survivor region"},
		},
	}
}

// targeted is regional's policy: no pause may pass the target. Eden starts at one region, and grows
// by steps as far as the worst of the recent pauses allows. A mixed collection takes what else fits.
type targeted struct {
	c         *collector
	predictor predictor
	// edenLimit is the most regions that eden may have.
	edenLimit int
	// marked is the size of the old generation when its garbage was last removed.
	marked object.Bytes
	// marks says that the evacuation under way starts marking.
	marks bool
}

func createRegional(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	// At a few nanoseconds a byte, such a region takes a small part of the target.
	quick := max(object.Bytes(env.Options.Time("pause")/32), 4*object.KiB)
	c, err := newCollector(env, cmp.Or(env.Options.Size("region")&^7, max(heap.Scaled(h.Limit(), 512, 8, quick), leastRegion(h))))
	if err != nil {
		return nil, err
	}
	c.policy, c.evacuator.Cheney = &targeted{c: c, edenLimit: 1, predictor: predictor{survival: 1}}, true
	c.Retune()
	return c, nil
}

func (p *targeted) Retune() { p.c.noteTarget() }

// budget returns the time that a pause has for work. It keeps a margin for what the predictor cannot foresee.
// A target too near the fixed cost of a pause is given up, as stopping for less work than that would only stop more often.
func (p *targeted) budget() machine.Picos {
	fixed := p.c.fixedTime()
	return max(p.c.target()/10*9-fixed, fixed)
}

// slotTime is the most that a remembered slot adds to the time of its card and its target.
func (p *targeted) slotTime() machine.Picos {
	m := &p.c.heap.Machine
	return max(m.Price(heap.RememberedSlots)+m.Price(machine.OverlappedMisses), 1)
}

// youngTime predicts the time of a young collection with so many regions of eden.
func (p *targeted) youngTime(eden int) machine.Picos {
	c, cards := p.c, p.c.pool.Cards
	return p.predictor.young(object.Bytes(eden)*c.size, c.survivors.Bytes()) + p.predictor.scanning(cards.Young()) + machine.Picos(cards.YoungSlots())*p.slotTime()
}

func (p *targeted) regionTime(g *heap.Region) machine.Picos {
	return p.predictor.copying(g.Used) + p.predictor.scanning(g.Incoming()) + machine.Picos(g.Incoming())*p.slotTime()
}

// slack returns the time that a young collection would now leave of its budget.
func (p *targeted) slack() machine.Picos {
	budget := p.budget()
	if len(p.c.candidates) > 0 {
		budget = budget * 2 / 5 // the rest is for old regions
	}
	return budget - p.youngTime(len(p.c.eden.Regions))
}

func (p *targeted) edenRoom() int {
	c, n := p.c, len(p.c.eden.Regions)
	if n == 0 {
		return 1
	}
	if n > 1 && p.slack() < 0 {
		return -1
	}
	// Each region of eden needs room for its survivors too, and old regions are to be evacuated.
	free := min(c.heap.Uncommitted(), c.env.Sizing.Goal()-c.heap.Used()) - c.survivors.Bytes() - c.heap.Limit()/20
	bySpace := (float64(free/c.size) - p.predictor.survival*float64(n) - 2) / (1 + p.predictor.survival)
	byTime := float64(p.slack()) / max(float64(p.predictor.young(c.size, 0)), 1)
	return max(int(min(bySpace, byTime, float64(p.edenLimit-n))), 0)
}

func (p *targeted) patience() int {
	return int(max(p.slack(), p.budget()/32) / (p.predictor.scanning(1) + p.slotTime()))
}

// markingIsDue reports whether old objects fill enough of the heap, and have grown enough to hold garbage.
func (p *targeted) markingIsDue() bool {
	c := p.c
	old, goal := c.oldBytes(), c.env.Sizing.Goal()
	return c.cycle.phase == idle && len(c.candidates) == 0 &&
		float64(old) >= c.env.Options.Number("occupancy")*float64(goal) && old > p.marked+(goal-p.marked)/8
}

func (p *targeted) admitsOld(object.Bytes) bool { return !p.markingIsDue() }

func (p *targeted) plan() plan {
	c := p.c
	p.marks = p.markingIsDue()
	// Survivors are copied again, so they may take only a part of the next pause.
	room := min(float64(p.budget()/6)/max(p.predictor.perByte, 1), float64(c.heap.Limit()/16))
	return plan{old: p.chooseOld(), tenure: c.env.Options.Whole("tenure"), survivorRoom: object.Bytes(room)}
}

// chooseOld returns how many candidates the pause target and the free memory allow.
func (p *targeted) chooseOld() int {
	c := p.c
	time := p.budget() - p.youngTime(len(c.eden.Regions))
	space := c.heap.Uncommitted() - c.survivors.Bytes() - object.Bytes(p.predictor.survival*float64(c.eden.Bytes())) - 2*c.size
	for n, g := range c.candidates {
		if time, space = time-p.regionTime(g), space-g.Used; time < 0 || space < 0 {
			if n == 0 { // it would block the others for good
				g.Untrack()
				c.candidates = c.candidates[1:]
			}
			return n
		}
	}
	return len(c.candidates)
}

func (p *targeted) evacuated(e *evacuation) bool {
	p.predictor.learn(e)
	p.edenLimit = max(p.edenLimit, len(e.eden)+len(e.eden)/2+1)
	return p.marks
}

// overtime gives the cycle what is left of the pause, if memory is running out.
func (p *targeted) overtime(e *evacuation) machine.Picos {
	if h := p.c.heap; h.Uncommitted() >= h.Limit()/6 {
		return 0
	}
	return p.budget() - e.cardTime - e.copyTime
}

// cleanedUp leaves the worst candidates alone, as long as they waste little of the memory that is not live.
func (p *targeted) cleanedUp() {
	c := p.c
	c.prune((c.heap.Limit()-c.heap.Used())/10, 0)
	p.marked = c.reachableBytes()
	c.env.Sizing.Update(p.marked)
}

func (p *targeted) compacted() { p.marked = p.c.oldBytes() }
