package regional

import (
	"math"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A clock tells how long the program has run between pauses, which also stop the concurrent threads.
type clock struct {
	ran object.Nanos
	// since is when the program last stopped or went on, and spent what the machine had spent when it stopped.
	since   object.Nanos
	spent   machine.Picos
	stopped bool
}

// stop reports false if the program stands still already.
func (k *clock) stop(env *collectors.Env) bool {
	if k.stopped {
		return false
	}
	now := env.Now()
	*k = clock{ran: k.ran + max(now-k.since, 0), since: now, spent: env.Heap.Machine.Spent(), stopped: true}
	return true
}

// pause returns the length of the current pause so far.
func (k *clock) pause(m *machine.Machine) machine.Picos {
	return m.Elapsed(m.Spent()-k.spent) + m.Price(heap.Pauses)
}

func (k *clock) resume(m *machine.Machine) {
	k.since, k.stopped = k.since+object.Nanos(k.pause(m)/1000), false
}

// Step lets the concurrent threads catch up, and ends the pause of the current event if there is one.
func (c *collector) Step() {
	// A cycle is polled this often in each region's allocation, so that a phase ends about when its work does.
	const polls = 16
	c.catchUp()
	if !c.clock.stopped && !c.env.Restrained {
		c.cycle.endPhase()
	}
	if c.clock.stopped {
		c.clock.resume(&c.heap.Machine)
		c.cycle.marker.Idle(c.clock.since)
	}
	cards, green := c.pool.Cards, c.greenZone()
	for cards.Queued() > redZone*green {
		cards.Refine(c.heap.Machine.Wait)
	}
	c.overdue, cards.Poll = c.edenRoom() < 0, min(c.patience(), max(green-cards.Queued(), queueBuffer))
	if c.stepAt = math.MaxInt64; c.cycle.phase != idle {
		c.stepAt = c.heap.Allocated() + max(c.size/polls, object.KiB)
	}
}

const (
	// queueBuffer is how many cards the program hands over for refinement at a time.
	queueBuffer = 256
	// redZone is the multiple of the green zone above which the program refines cards itself.
	redZone = 5
)

// greenZone returns how many queued cards are left for the pause: as many as it can scan in a tenth of the target.
// G1 starts lower, and feels its way to that in steps of 10% a pause.
func (c *collector) greenZone() int {
	const slotsPerCard = 32
	m := &c.heap.Machine
	card := max(m.Price(heap.ScannedCards)+slotsPerCard*m.Price(heap.CardSlots), 1)
	return m.Threads() * int(min(max(c.target()/10/card, queueBuffer), math.MaxInt32))
}

// catchUp lets the threads that mark, rebuild and refine use the time that has passed.
func (c *collector) catchUp() {
	if c.clock.stopped {
		return
	}
	m, cards, green := &c.heap.Machine, c.pool.Cards, c.greenZone()
	var markers, refiners int
	if c.cycle.pending() && c.env.Pragmas&(object.NoFinalization|object.Local) == 0 {
		markers = max((m.Threads()+2)/4, 1) // ConcGCThreads
	}
	if cards.Queued() > green {
		refiners = max(m.Threads()/2, 1)
	}
	threads := markers + refiners
	if threads == 0 {
		c.cycle.marker.Idle(c.env.Now())
		return
	}
	c.cycle.marker.Run(c.env.Now(), threads, func(budget machine.Picos) bool {
		each := budget/machine.Picos(threads) + 1
		for end := m.Spent() + each*machine.Picos(refiners); cards.Queued() > green && m.Spent() < end; {
			cards.Refine(m.Count)
		}
		if markers > 0 {
			c.cycle.advance(each * machine.Picos(markers))
		}
		return cards.Queued() > green || markers > 0 && c.cycle.pending()
	})
}
