package concurrent

import (
	"math"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

const (
	mib       = object.MiB
	noCeiling = object.TiB
)

func near(got, want object.Bytes, tolerance float64) bool {
	return math.Abs(float64(got-want)) <= tolerance*float64(want)
}

// The figures are from a GODEBUG=gcpacertrace=1 log of Go 1.26, whose cycles start at the first span past the trigger.
func TestThePacerAgreesWithALogOfGo(t *testing.T) {
	p := pacer{marked: 10_390_736, scanned: 848_968, roots: 14_056 + 154_794, consMark: [5]float64{2.3515676080366057}}
	aim := percentTarget(p.marked, p.roots, 100).under(noCeiling, p.marked)
	if aim.goal != 20_950_322 {
		t.Errorf("the goal is %d", aim.goal)
	}
	const started = 17_817_648
	if trigger := p.trigger(aim); trigger > started || trigger < started-8*object.KiB {
		t.Errorf("the trigger is %d, and Go started at %d", trigger, started)
	}
	p.start(started, 0)
	if ratio := p.assistRatio(aim, started, 0); math.Abs(ratio-0.32490389999087044) > 1e-9 {
		t.Errorf("the assist ratio is %v", ratio)
	}
}

// A model is a program with no heap. In a unit of time it allocates speed bytes, and a quarter of the cores scan one.
type model struct {
	pacer
	live, work, ceiling object.Bytes
	speed               float64
}

// A course is how a cycle went.
type course struct {
	trigger, end, goal object.Bytes
	assists            float64 // their share of the work
}

// cycle runs one at GOGC=100. The program assists just as much as the background falls short of the assist ratio.
func (m *model) cycle() course {
	aim := percentTarget(m.marked, 0, 100).under(m.ceiling, m.marked)
	c := course{trigger: m.trigger(aim), goal: aim.goal}
	m.start(c.trigger, c.trigger-m.marked)
	const step = 1024
	var background, assisted float64
	for c.end = c.trigger; background+assisted < float64(m.work); c.end += step {
		owed := step * m.assistRatio(aim, c.end, object.Bytes(background+assisted))
		// Assists take the place of the program, which has three quarters of the cores.
		own := max(owed-step/m.speed, 0) * 3 / 4
		background, assisted = background+step/m.speed+own/3, assisted+own
	}
	c.assists = assisted / (background + assisted)
	m.finish(cycle{occupied: c.end, marked: m.live + c.end - c.trigger, scanned: m.work, workers: 0.25, assists: 0.25 * assisted / background})
	return c
}

func (m *model) settle() (c course) {
	for range 20 {
		c = m.cycle()
	}
	return c
}

func steady(speed float64) *model {
	return &model{pacer: pacer{marked: 100 * mib}, live: 100 * mib, work: 20 * mib, ceiling: noCeiling, speed: speed}
}

func TestASteadyProgramEndsAtTheGoalWithoutAssists(t *testing.T) {
	for _, speed := range []float64{0.3, 0.7, 1.5} {
		c := steady(speed).settle()
		if !near(c.end, c.goal, 0.002) || c.assists > 0.01 || !near(c.end-c.trigger, scale(20*mib, speed), 0.02) {
			t.Errorf("at the speed %v: %+v", speed, c)
		}
	}
}

func TestAFastProgramStartsAtTheEarliestTriggerAndAssists(t *testing.T) {
	m := steady(20)
	c := m.settle()
	if !near(c.trigger, scale(m.marked, 1.7), 0.005) || !near(c.end, c.goal, 0.002) || c.assists < 0.5 {
		t.Errorf("after marking %v: %+v", m.marked, c)
	}
}

func TestASlowProgramStartsAtTheLatestTrigger(t *testing.T) {
	small, large := steady(0.001), steady(0.001)
	small.live = 10 * mib
	if c := small.settle(); !near(c.trigger, 19*mib+mib/2, 0.005) {
		t.Errorf("a small heap does not start at 95%% of the way: %+v", c)
	}
	if c := large.settle(); c.goal-c.trigger != 4*mib {
		t.Errorf("a large heap does not start 4 MiB before its goal: %+v", c)
	}
}

func TestABurstIsRememberedForFiveCycles(t *testing.T) {
	m := steady(1.2)
	m.settle()
	m.speed = 0.3
	for i := 1; i <= 7; i++ {
		want := 24 * mib
		if i > 5 {
			want = 6 * mib
		}
		if c := m.cycle(); !near(c.goal-c.trigger, want, 0.02) {
			t.Errorf("cycle %d after the burst has a runway of %v, want %v", i, c.goal-c.trigger, want)
		}
	}
}

func TestAGrowingHeapPassesTheGoalButNotTheHardGoalOrTheCeiling(t *testing.T) {
	grow := func(room float64) (c course, ceiling object.Bytes) {
		m := steady(20)
		m.ceiling = scale(m.settle().goal, room)
		m.work += scale(m.marked, 0.69) // nearly all that it allocates is live references
		return m.cycle(), m.ceiling
	}
	if c, _ := grow(100); c.end < scale(c.goal, 1.2) || c.end > 2*c.goal {
		t.Errorf("with no ceiling: %+v", c)
	}
	if c, ceiling := grow(1.1); c.end <= c.goal || c.end > ceiling+object.KiB {
		t.Errorf("under a ceiling of %d: %+v", ceiling, c)
	}
}

func TestIdleCoresDoNotDelayTheTrigger(t *testing.T) {
	// Twice the workers halve what is allocated meanwhile. They may be gone next time, so the runway stays.
	var busy, idle pacer
	busy.finish(cycle{occupied: 20 * mib, marked: 100 * mib, scanned: mib, workers: 0.25})
	idle.finish(cycle{occupied: 10 * mib, marked: 100 * mib, scanned: mib, workers: 0.5})
	aim := target{goal: 200 * mib}
	if a, b := busy.trigger(aim), idle.trigger(aim); !near(a, 180*mib, 1e-6) || !near(b, a, 1e-6) {
		t.Errorf("the triggers are %v and %v", a, b)
	}
}

func TestTheGoalFollowsGOGC(t *testing.T) {
	for _, c := range []struct {
		marked, roots object.Bytes
		gogc          int
		want          object.Bytes
	}{
		{8 * mib, 2 * mib, 100, 18 * mib}, // the example in Go's guide to its collector
		{8 * mib, 2 * mib, 50, 13 * mib},
		{0, 0, 100, 4 * mib},
		{mib, 0, 400, 16 * mib},
		{8 * mib, 0, 0, 9 * mib},
	} {
		if got := percentTarget(c.marked, c.roots, c.gogc).goal; got != c.want {
			t.Errorf("%+v: the goal is %v", c, got)
		}
	}
	if aim := percentTarget(object.TiB, 0, gogcOff); min(aim.goal, aim.hard) < 1000*object.TiB {
		t.Errorf("the highest GOGC overflows: %+v", aim)
	}
}

func TestTheMemoryLimitLeavesHeadroom(t *testing.T) {
	for name, c := range map[string]struct{ limit, committed, used, marked, want object.Bytes }{
		"3%":               {100 * mib, 50 * mib, 50 * mib, 20 * mib, 97 * mib},
		"at least 1 MiB":   {10 * mib, 5 * mib, 5 * mib, 2 * mib, 9 * mib},
		"free cells count": {110 * mib, 60 * mib, 50 * mib, 20 * mib, 97 * mib},
		"so does excess":   {20 * mib, 24 * mib, 24 * mib, 2 * mib, 15 * mib},
		"too much is live": {20 * mib, 50 * mib, 50 * mib, 45 * mib, 45 * mib},
	} {
		if got := limitGoal(c.limit, c.committed, c.used, c.marked); !near(got, c.want, 1e-6) {
			t.Errorf("%s: the goal is %v, want %v", name, got, c.want)
		}
	}
}

func TestTheLimiterAllowsABurstAndBanksNothing(t *testing.T) {
	l := newLimiter(2)
	l.add(1000*object.Second, 0)
	l.add(object.Second, 2900*object.Millisecond)
	if l.limiting() {
		t.Error("it limits after an excess of 1.9 s on two cores")
	}
	l.add(0, 5*object.Second)
	if !l.limiting() {
		t.Error("it does not limit after an excess of 6.9 s")
	}
	l.add(60*object.Millisecond, 30*object.Millisecond)
	if l.limiting() {
		t.Error("it limits although the program has had more than half")
	}
}

func TestACycleThatStartsAtItsGoalGetsATenthMore(t *testing.T) {
	p := pacer{marked: 100 * mib, scanned: 10 * mib}
	aim := percentTarget(p.marked, 0, 100).limited(p.marked).under(noCeiling, p.marked)
	for _, start := range []object.Bytes{p.marked, p.marked + 128} {
		p.start(start, 0)
		if ratio := p.assistRatio(aim, start, 0); math.Abs(ratio-1) > 0.001 {
			t.Errorf("10 MiB of work over 10 MiB of allocation gives the ratio %v", ratio)
		}
	}
}
