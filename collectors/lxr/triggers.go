package lxr

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// triggers predicts when a pause and a trace are due.
type triggers struct {
	// survival is the share of young bytes that is expected to survive.
	survival float64
	// live is the memory that a trace is expected to leave in use.
	live float64
	// epochStart is the Allocated at the last pause.
	epochStart object.Bytes
	// unsettled says that the last pause's decrements are not done, and justTraced that it ended a trace.
	unsettled, justTraced bool
	traceDue              bool
}

// newTriggers expects the worst until it has seen better.
func newTriggers() triggers { return triggers{survival: 1} }

// predict is a decaying average that takes three quarters of bad news, and one quarter of good.
func predict(expected, seen float64, bad bool) float64 {
	if bad {
		return (expected + 3*seen) / 4
	}
	return (3*expected + seen) / 4
}

func (t *triggers) observeSurvival(survived, born object.Bytes) {
	if born > 0 {
		rate := min(float64(survived)/float64(born), 1)
		t.survival = predict(t.survival, rate, rate > t.survival)
	}
}

func (t *triggers) traced() { t.unsettled, t.justTraced, t.traceDue = true, true, false }

// observeMature hears of the memory in use once an epoch's decrements are done.
// What is there beyond the live prediction is wastage: dead objects, and parts of lines.
func (t *triggers) observeMature(used, tolerated object.Bytes) {
	if seen := float64(used); t.justTraced {
		t.live = predict(t.live, seen, seen < t.live)
	}
	t.traceDue = float64(used)-t.live >= float64(tolerated)
	t.unsettled, t.justTraced = false, false
}

// share returns the bytes of an option that is a share of the heap.
func (c *collector) share(option string) object.Bytes {
	return object.Bytes(c.env.Options.Number(option) * float64(c.heap.Limit()))
}

func (c *collector) youngBytes() object.Bytes { return c.heap.Allocated() - c.triggers.epochStart }

// untilPause returns the allocation that the survival trigger still allows.
func (c *collector) untilPause() object.Bytes { return c.epoch - c.youngBytes() }

// starved reports that the program could not go on for long, so that no work may be left for later.
func (c *collector) starved() bool {
	h := c.heap
	spare := min(c.Room(true), c.env.Sizing.Goal()-h.Used())
	return spare < c.env.Sizing.Goal()/16 || h.Uncommitted() < c.refused+h.BlockSize()
}

// startEpoch ends a pause. It keeps clean blocks for the survivors that it expects, and sets the other thread going.
func (c *collector) startEpoch() {
	h := c.heap
	c.triggers.epochStart = h.Allocated()
	c.Retune()
	rate := c.triggers.survival
	survivors := min(rate*float64(c.epoch), float64(c.Room(true))*rate/(1+rate))
	c.lines.Headroom = min(object.Bytes(survivors)+h.BlockSize(), h.Uncommitted()/2)
	if h.Log.Collections > 0 {
		c.resumed = c.env.Now() + object.Nanos(h.Machine.Price(heap.Pauses)/1000)
		c.marker.Idle(c.resumed)
	}
}

// Retune implements collectors.Retuner. It sets the length of the epoch from the survival trigger.
func (c *collector) Retune() {
	const paperSurvival = 128 * object.MiB
	most := c.env.Options.Size("survival")
	if most == 0 {
		most = min(c.heap.Limit()/16, paperSurvival)
	}
	c.epoch = object.Bytes(min(float64(max(most, 1))/c.triggers.survival, float64(heap.MaxLimit)))
}
