package regional

import (
	"math"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-3*math.Abs(want) }

func steady(x float64, samples int) (s series) {
	for range samples {
		s.add(x)
	}
	return s
}

// The figures are the rates of promotion in a log of OpenJDK 17.0.15, with -Xlog:gc+ihop=debug.
func TestPromotionIsPredictedAsHotSpotDoes(t *testing.T) {
	var i ihop
	for _, perSecond := range []object.Bytes{960403822, 3192515743, 631725677, 0, 0, 0} {
		i.promoted(perSecond, object.Second, 0)
	}
	if got := i.promotion.predict(); !near(got, 1.18983931955) {
		t.Errorf("it predicts %v bytes a nanosecond", got)
	}
}

// The figures are from such a log too.
func TestTheThresholdLeavesRoomForMarkingAndAYoungGeneration(t *testing.T) {
	i := ihop{promotion: steady(1.19352429278, 3), marking: steady(4e6, 3), young: 10485760}
	if got, learnt := i.threshold(60607692); !learnt || !near(float64(got), 45344342) {
		t.Errorf("the threshold is %d (%v)", got, learnt)
	}
	if got, _ := i.threshold(12 * object.MiB); got != 0 {
		t.Errorf("in a heap too small for that, it is %d", got)
	}
	i.marking = steady(4e6, 2)
	if _, learnt := i.threshold(60607692); learnt {
		t.Error("two cycles pass for enough")
	}
}

func TestSurvivalIsPredictedByARegionsAge(t *testing.T) {
	s := newSurvival()
	if got := s.through(4); !near(got, 2) {
		t.Errorf("at first, %v of five regions are to survive", got)
	}
	for range 100 {
		s.learn([]object.Bytes{10, 50, 100}, 100, true)
	}
	for age, want := range []float64{1, 1.5, 1.6, 1.7, 1.8} {
		if got := s.through(age); !near(got, want) {
			t.Errorf("%v survive through the age %d, want %v", got, age, want)
		}
	}
	for extend, want := range []float64{0.1, 1} {
		for range 100 {
			s.learn([]object.Bytes{100}, 100, extend == 1)
		}
		if got := s.rate(2); !near(got, want) {
			t.Errorf("after edens of one region, extended %d, the age 2 has %v, want %v", extend, got, want)
		}
	}
}

func TestTheTenuringThresholdIsTheAgeThatOverfillsTheSurvivors(t *testing.T) {
	ages := [maxAge + 1]object.Bytes{1: 30, 2: 20, 3: 10}
	for _, c := range []struct {
		desired    object.Bytes
		most, want int
	}{{29, 15, 1}, {30, 15, 2}, {59, 15, 3}, {60, 15, 15}, {59, 2, 2}, {0, 0, 0}} {
		if got := tenuringThreshold(&ages, c.desired, c.most); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestRegionsAreSizedAsHotSpotSizesThem(t *testing.T) {
	const mib = object.MiB
	for limit, want := range map[object.Bytes]object.Bytes{8 * mib: mib, 2048 * mib: mib, 2050 * mib: 2 * mib, 6144 * mib: 4 * mib, object.TiB: 32 * mib, mib: mib / 64} {
		if got := g1RegionSize(limit); got != want {
			t.Errorf("a heap of %s has regions of %s, want %s", limit, got, want)
		}
	}
}

func TestThePredictorTakesTheWorstAtOnceAndForgetsItSlowly(t *testing.T) {
	var p predictor
	calm := &evacuation{condemned: 1000, copied: 100, copyTime: 100_000, cards: 10, cardTime: 500}
	p.learn(calm)
	p.learn(&evacuation{condemned: 1000, copied: 800, copyTime: 1_600_000, cards: 10, cardTime: 900})
	if got := p.young(1000, 200); got != 2_000_000 || p.scanning(20) != 1800 {
		t.Errorf("after a bad pause it predicts %d, and %d for cards", got, p.scanning(20))
	}
	p.learn(calm)
	if got := p.young(1000, 200); got < 1_900_000 || got >= 2_000_000 {
		t.Errorf("one calm pause later it predicts %d", got)
	}
	for range 1000 {
		p.learn(calm)
	}
	if got := p.young(1000, 200); got != 300_000 {
		t.Errorf("long after, it predicts %d", got)
	}
}

func TestThePredictorLearnsNoPriceFromAPauseThatCopiedLittle(t *testing.T) {
	p := predictor{perByte: 1000}
	p.learn(&evacuation{condemned: 1 << 20, copied: 32, copyTime: 50_000_000})
	if got := p.copying(100); got != 100_000 {
		t.Errorf("100 bytes are to take %d", got)
	}
}
