package regional

import (
	"math"
	"sort"

	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// g1 is the policy of OpenJDK 17's G1. After each pause it makes eden as large as the pause goal
// and the free regions allow, and it cuts eden short if the survivors might no longer fit.
// Marking starts at a threshold that it learns. One more young collection follows the
// cycle, and then mixed ones with the least eden, until no candidate is left.
type g1 struct {
	c     *collector
	stage stage
	// youngTarget is the regions of eden and survivors at which a collection is due.
	youngTarget int
	// marksNext asks the next evacuation to start marking, and forOld says that a new old object did.
	marksNext, forOld bool
	// leastOld is the fewest candidates that a mixed collection takes.
	leastOld int
	// What the next evacuation is expected to copy from the survivor and the old regions.
	fromSurvivors, fromOld float64

	eden, survivors survival
	ages            [maxAge + 1]object.Bytes
	// allocation is in regions per nanosecond, perByte and perCard in picoseconds, and cards per young collection.
	allocation, perByte, perCard, cards series
	ihop                                ihop
	// The program had run for lastPause at the last collection, and for markedFrom when the cycle began; -1 for no cycle.
	lastPause, markedFrom object.Nanos
	// oldBytes is the size of the old and humongous regions after the last collection.
	oldBytes object.Bytes
}

// A stage says what kind the next evacuation is.
type stage uint8

const (
	youngOnly stage = iota
	prepareMixed
	mixed
)

const (
	// copyWaste allows for the ends of the threads' copying buffers: TargetPLABWastePct.
	copyWaste = 1.1
	// mostOld is the percentage of the regions that one mixed collection may take: G1OldCSetRegionThresholdPercent.
	mostOld = 10
	// leastGap is how long the program should run between pauses: GCPauseIntervalMillis less the goal.
	leastGap = object.Millisecond
)

func newG1(c *collector) *g1 {
	return &g1{c: c, eden: newSurvival(), survivors: newSurvival(), markedFrom: -1}
}

func (p *g1) Retune() {
	if m := &p.c.heap.Machine; !p.c.env.Options.Given("threads") {
		m.SetThreads(hotspot.Workers(m.Cores(), p.c.heap.Limit()))
	}
	if !p.c.env.Options.Switch("warm") && p.perByte.samples == 0 {
		p.startNew()
	}
	p.c.noteTarget()
	p.sizeYoung()
}

// firstPerByte is the picoseconds that a new JVM expects the copying of a byte to take, by its number of threads.
var firstPerByte = [...]float64{60_000, 30_000, 30_000, 15_000, 15_000, 10_000, 10_000, 9000}

// startNew gives the predictions a new JVM's caution, which keeps its first edens small.
func (p *g1) startNew() {
	p.perByte.wary, p.eden.wary, p.eden.rates[0].wary = true, true, true
	p.perByte.add(firstPerByte[min(p.c.heap.Machine.Threads(), len(firstPerByte))-1])
	p.eden.sum()
}

func (p *g1) option(name string) int { return p.c.env.Options.Whole(name) }

// regions returns the size of the heap, which a rule for sizing may put below its limit.
func (p *g1) regions() int { return int(p.c.env.Sizing.Goal() / p.c.size) }

func (p *g1) freeRegions() int {
	c := p.c
	return max(min(int(c.heap.Uncommitted()/c.size), p.regions()-int(c.pool.Committed()/c.size)), 0)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// sizeYoung sets the young target, and returns what it would be if it could eat into the reserve.
func (p *g1) sizeYoung() (unrestrained int) {
	survivors, regions := len(p.c.survivors.Regions), p.regions()
	least := max(regions*p.option("min-young")/100, survivors+1)
	if p.allocation.samples > 3 {
		least = max(least, survivors+int(math.Ceil(min(p.allocation.predict()*float64(leastGap), maxRegions))))
	}
	most := max(regions*p.option("max-young")/100, 1)
	free := max(p.freeRegions()+len(p.c.eden.Regions)-ceilDiv(regions*p.option("reserve"), 100), 0)
	if p.stage != mixed {
		unrestrained = least + sort.Search(max(most-least, 0), func(i int) bool { return !p.fits(least+i+1-survivors, free) })
	}
	p.youngTarget = max(min(unrestrained, most, free), least)
	return unrestrained
}

// fits reports whether an eden of so many regions can be collected within the goal, and within the free regions.
func (p *g1) fits(eden, free int) bool {
	return p.youngTime(eden) <= p.c.target() && float64(eden)+copyWaste/confidence*p.eden.through(eden) <= float64(free)
}

func (p *g1) youngTime(eden int) machine.Picos {
	copied := p.eden.through(eden)*float64(p.c.size) + p.fromSurvivors
	return p.c.fixedTime() + machine.Picos(p.cards.predict()*p.perCard.predict()+copied*p.perByte.predict())
}

func (p *g1) regionTime(g *heap.Region) machine.Picos {
	return machine.Picos(float64(g.Incoming())*p.perCard.predict() + float64(g.Used)*p.perByte.predict())
}

func (p *g1) edenRoom() int {
	eden, free := len(p.c.eden.Regions), p.freeRegions()
	room := sort.Search(max(p.youngTarget-p.c.youngRegions(), 0), func(i int) bool { return p.prevents(eden+i, free-i-1) })
	if eden == 0 {
		return max(room, 1)
	}
	return room
}

// prevents reports whether the survivors of such an eden might not fit in so many regions, which calls for a preventive collection.
func (p *g1) prevents(eden, free int) bool {
	c := p.c
	if !c.env.Options.Switch("preventive") || eden+len(c.survivors.Regions)+len(c.candidates) == 0 {
		return false
	}
	regions := func(bytes float64) int { return int(math.Ceil(copyWaste * bytes / float64(c.size))) }
	return regions(p.eden.through(eden)*float64(c.size)+p.fromSurvivors)+regions(p.fromOld) > free
}

// patience is endless: stores never make G1 collect.
func (p *g1) patience() int { return math.MaxInt }

// markingIsDue reports whether so many more bytes would take the old regions past the threshold, outside a cycle.
func (p *g1) markingIsDue(more object.Bytes) bool {
	c := p.c
	percent := func(n int) object.Bytes { return object.Bytes(p.regions()) * c.size * object.Bytes(n) / 100 }
	threshold, learnt := p.ihop.threshold(percent(100 - p.option("reserve") - p.option("waste")))
	if !learnt || !c.env.Options.Switch("adaptive-ihop") {
		threshold = percent(p.option("ihop"))
	}
	return c.cycle.phase == idle && p.stage == youngOnly && c.oldBytes()+more > threshold
}

func (p *g1) admitsOld(bytes object.Bytes) bool {
	if p.markingIsDue(bytes) {
		p.marksNext, p.forOld = true, true
		return false
	}
	return !p.prevents(len(p.c.eden.Regions), p.freeRegions()-int((bytes+p.c.size-1)/p.c.size))
}

func (p *g1) plan() plan {
	c := p.c
	survivors := ceilDiv(p.youngTarget, p.option("survivor-ratio"))
	return plan{
		old:          p.chooseOld(),
		tenure:       tenuringThreshold(&p.ages, object.Bytes(survivors)*c.size/2, p.option("tenure")),
		survivorRoom: object.Bytes(survivors) * c.size,
	}
}

// chooseOld takes the least that ends the mixed collections within their count, and more while the goal allows.
func (p *g1) chooseOld() (n int) {
	c := p.c
	if p.stage != mixed {
		return 0
	}
	left := c.target() - p.youngTime(len(c.eden.Regions))
	for most := min(max(p.leastOld, ceilDiv(p.regions()*mostOld, 100)), len(c.candidates)); n < most; n++ {
		if left -= p.regionTime(c.candidates[n]); n >= p.leastOld && left <= 0 {
			break
		}
	}
	return n
}

func (p *g1) evacuated(e *evacuation) (mark bool) {
	c, was := p.c, p.stage
	ran := c.clock.ran - p.lastPause
	p.learn(e, ran)
	// A cycle that a new humongous object asked for is undone if eager reclaim has made room.
	mark = p.marksNext && was == youngOnly && c.cycle.phase == idle && (!p.forOld || p.markingIsDue(0))
	switch {
	case mark:
		p.markedFrom = c.clock.ran
	case was == prepareMixed:
		p.stage = mixed
	case was == mixed && p.markedFrom >= 0:
		p.ihop.marked(c.clock.ran - p.markedFrom)
		p.markedFrom = -1
	}
	if len(c.candidates) == 0 {
		p.stage = youngOnly
	}
	// What the old regions gained other than by this evacuation is humongous or tardy.
	born := max(c.oldBytes()-p.oldBytes-object.Bytes(ceilDiv(int(e.tenured), int(c.size)))*c.size, 0)
	young := p.resume()
	if was != mixed && ran > object.Microsecond {
		p.ihop.promoted(e.tenured+born, ran, object.Bytes(young)*c.size)
	}
	p.marksNext = p.marksNext && !mark
	return mark
}

// learn takes the measure of an evacuation that came after the program had run for some time.
func (p *g1) learn(e *evacuation, ran object.Nanos) {
	c := p.c
	steady := p.stage != mixed && c.cycle.phase == idle
	p.eden.learn(e.eden, c.size, steady)
	p.survivors.learn(e.survivors, c.size, steady)
	if p.ages = e.ages; e.failed {
		return // its times say little of the next
	}
	if ran > 0 {
		p.allocation.add(float64(len(e.eden)) / float64(ran))
	}
	if e.copied > 0 {
		p.perByte.add(float64(e.copyTime) / float64(e.copied))
	}
	if e.cards > 0 {
		p.perCard.add(float64(e.cardTime) / float64(e.cards))
	}
	if e.old == 0 {
		p.cards.add(float64(e.cards))
	}
}

// resume makes the decisions that follow any collection, and returns the unrestrained young target.
func (p *g1) resume() int {
	c := p.c
	p.lastPause, p.oldBytes = c.clock.ran, c.oldBytes()
	p.marksNext, p.forOld = p.markingIsDue(0), false
	p.fromSurvivors, p.fromOld = 0, 0
	for i, g := range c.survivors.Regions {
		p.fromSurvivors += float64(g.Top()) * p.survivors.rate(len(c.survivors.Regions)-1-i)
	}
	for _, g := range c.candidates[:min(p.leastOld, len(c.candidates))] {
		p.fromOld += float64(g.Used)
	}
	return p.sizeYoung()
}

func (p *g1) overtime(*evacuation) machine.Picos { return 0 }

func (p *g1) cleanedUp() {
	c := p.c
	c.prune(object.Bytes(p.regions())*c.size*object.Bytes(p.option("waste"))/100, ceilDiv(len(c.candidates), p.option("mixed-count")))
	c.env.Sizing.Update(c.reachableBytes())
	if p.leastOld = ceilDiv(len(c.candidates), p.option("mixed-count")); p.leastOld > 0 {
		p.stage = prepareMixed
	} else {
		p.markedFrom = -1
	}
}

func (p *g1) compacted() {
	p.stage, p.markedFrom, p.survivors = youngOnly, -1, newSurvival()
	p.resume()
}
