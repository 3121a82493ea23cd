package regional

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// A series is the decaying mean and variance from which G1 predicts.
type series struct {
	mean, variance float64
	samples        int
	// wary widens the margin of the first samples, as a new JVM does.
	wary bool
}

// confidence is the standard deviations that a prediction adds: G1ConfidencePercent.
const confidence = 0.5

// add gives a sample G1's usual share of the mean.
func (s *series) add(x float64) { s.weigh(x, 0.3) }

func (s *series) weigh(x, weight float64) {
	if s.samples++; s.samples == 1 {
		s.mean = x
		return
	}
	d := x - s.mean
	s.mean += weight * d
	s.variance = (1 - weight) * (s.variance + weight*d*d)
}

func (s series) predict() float64 {
	const enough = 5
	deviation := math.Sqrt(s.variance)
	if s.wary {
		deviation = max(deviation, s.mean*float64(enough-s.samples)/2)
	}
	return s.mean + confidence*deviation
}

// survival predicts the share of each young region that survives, by the region's age: 0 is the one filled last.
type survival struct {
	rates []series
	// sums holds the predictions, summed up to each age.
	sums []float64
	wary bool // as in a series
}

// firstSurvival is what G1 expects before it has seen a collection.
const firstSurvival = 0.4

func newSurvival() (s survival) {
	s.rates = make([]series, 1)
	s.rates[0].add(firstSurvival)
	s.sum()
	return s
}

// learn takes the bytes that survived from regions of a size, in the order of their filling.
// With extend, the first one's rate stands for all greater ages too.
func (s *survival) learn(survived []object.Bytes, size object.Bytes, extend bool) {
	n := len(survived)
	if n == 0 {
		return
	}
	s.rates = append(s.rates, make([]series, max(n-len(s.rates), 0))...)
	for age := range s.rates {
		if s.rates[age].wary = s.wary; age < n || extend {
			s.rates[age].add(float64(survived[max(n-1-age, 0)]) / float64(size))
		}
	}
	s.sum()
}

func (s *survival) sum() {
	var sum float64
	s.sums = s.sums[:0]
	for age := range s.rates {
		sum += s.rate(age)
		s.sums = append(s.sums, sum)
	}
}

func (s *survival) rate(age int) float64 { return min(s.rates[min(age, len(s.rates)-1)].predict(), 1) }

// through returns how many regions' worth survive of those up to an age, that one included.
func (s *survival) through(age int) float64 {
	known := min(age, len(s.sums)-1)
	return s.sums[known] + float64(age-known)*s.rate(known)
}

// An ihop is G1's adaptive initiating heap occupancy. It starts marking so early that
// what is promoted until the first mixed collection, and a young generation, still fit.
type ihop struct {
	// promotion is in bytes per nanosecond, and marking in nanoseconds, of the program's running.
	promotion, marking series
	young              object.Bytes
}

// ihopWeight is small, as one collection says little of a whole cycle.
const ihopWeight = 0.05

// promoted records that the old regions took so many bytes for some time of the program's, and the young target that followed.
func (i *ihop) promoted(bytes object.Bytes, in object.Nanos, young object.Bytes) {
	i.promotion.weigh(float64(bytes)/float64(in), ihopWeight)
	i.young = young
}

// marked records the program's time from the start of a cycle to its first mixed collection.
func (i *ihop) marked(in object.Nanos) { i.marking.weigh(float64(in), ihopWeight) }

// threshold returns how far the old regions may fill a heap of which so much is usable, or false if it has seen too little.
func (i *ihop) threshold(usable object.Bytes) (object.Bytes, bool) {
	const enough = 3 // G1AdaptiveIHOPNumInitialSamples
	needed := i.promotion.predict()*i.marking.predict() + float64(i.young)
	return object.Bytes(max(float64(usable)-needed, 0)), min(i.promotion.samples, i.marking.samples) >= enough
}

// tenuringThreshold returns the least age up to which the survivors pass a size, or else the most.
func tenuringThreshold(ages *[maxAge + 1]object.Bytes, desired object.Bytes, most int) int {
	for age := 1; age < most; age++ {
		if desired -= ages[age]; desired < 0 {
			return age
		}
	}
	return most
}
