package parallel

import (
	"math"

	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/object"
)

const (
	// readyAfter is the first scavenge after which the policy changes anything.
	readyAfter       = 5
	initialThreshold = 7
	// tolerance is how far one kind of collection may outweigh the other before the tenuring threshold moves.
	tolerance = 1.1
)

// A sizePolicy is PSAdaptiveSizePolicy in a heap of fixed size. It sets the survivor
// spaces' size and the tenuring threshold, and says when a scavenge is too risky.
//
// It has no goal for eden or the old generation. HotSpot's goals for pauses, throughput
// and footprint work by resizing the generations, which -Xms equal to -Xmx rules out.
type sizePolicy struct {
	layout       hotspot.Layout
	maxSurvivor  object.Bytes
	maxThreshold int

	// wait is how many more scavenges pass before it adapts.
	wait int

	survivor  object.Bytes // the size that it wants for each survivor space
	threshold int          // the age from which survivors are promoted

	survived, promoted hotspot.PaddedAverage
	minor, major       cost
}

func newSizePolicy(layout hotspot.Layout, survivor, maxSurvivor object.Bytes, maxThreshold int) sizePolicy {
	share := hotspot.Average{Weight: 25}
	return sizePolicy{
		layout: layout, wait: readyAfter, maxSurvivor: maxSurvivor, maxThreshold: maxThreshold,
		survivor: survivor, threshold: min(initialThreshold, maxThreshold),
		survived: hotspot.Survivals(), promoted: hotspot.Promotions(), minor: cost{share: share}, major: cost{share: share},
	}
}

// fix turns adaptation off. The policy still predicts promotions.
func (p *sizePolicy) fix() { p.wait, p.threshold = math.MaxInt, p.maxThreshold }

// warmUp skips what only a new JVM does. It cannot know the sizes that the program would have led to, so it
// takes the initial one as settled. The threshold has fallen to 1, as it does while there is no full collection.
func (p *sizePolicy) warmUp() {
	p.wait, p.threshold = 0, min(1, p.maxThreshold)
	p.survived.Settle(p.survivor)
}

// A cost is the share of time that one kind of collection takes.
type cost struct {
	share   hotspot.Average
	lastEnd object.Nanos
}

// record notes a collection. One that the program asked for says nothing of the sizes, and only restarts the clock.
func (c *cost) record(start, pause object.Nanos, requested bool) {
	if !requested {
		c.share.Add(float32(pause) / float32(max(start+pause-c.lastEnd, pause, 1)))
	}
	c.lastEnd = start + pause
}

// mayScavenge reports whether the old generation is likely to have room for what a scavenge promotes.
func (p *sizePolicy) mayScavenge(youngUsed, oldFree object.Bytes) bool {
	return min(p.promoted.Padded(), youngUsed) < oldFree
}

// scavenged adapts to a successful scavenge, in which the survivor space may have overflowed.
func (p *sizePolicy) scavenged(survived, promoted object.Bytes, overflowed bool) {
	if overflowed {
		survived += promoted // any of them might have stayed young
	}
	p.survived.Add(survived)
	p.promoted.Add(promoted)
	if p.wait--; p.wait > 0 {
		return
	}
	want := max(p.layout.Up(p.survived.Padded()), p.layout.Grain)
	p.survivor = min(want, p.maxSurvivor)

	// Promoting sooner moves work from scavenges to full collections.
	minor, major := p.minor.share.Value, p.major.share.Value
	switch {
	case overflowed || want > p.maxSurvivor || minor > tolerance*major:
		p.threshold = min(max(p.threshold-1, 1), p.maxThreshold)
	case major > tolerance*minor:
		p.threshold = min(p.threshold+1, p.maxThreshold)
	}
}
