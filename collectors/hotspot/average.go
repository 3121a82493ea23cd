package hotspot

import "github.com/gcsim-project/gcsim/object"

// An Average is a decaying one. It is in 32-bit floats, as HotSpot's is. The
// conversions keep a compiler from fusing operations, which would round otherwise.
type Average struct {
	// Weight is the percentage that a new sample counts for. The first few count for more, as in a plain mean.
	Weight  int
	Samples int
	Value   float32
}

// Add takes a sample.
func (a *Average) Add(sample float32) {
	a.Samples++
	a.Value = a.blend(a.Value, sample)
}

func (a *Average) blend(old, sample float32) float32 {
	weight := float32(max(a.Weight, 100/a.Samples)) / 100
	return float32((1-weight)*old) + float32(weight*sample)
}

// A PaddedAverage predicts a size with room to spare: a decaying average, plus three deviations.
type PaddedAverage struct {
	average   Average
	deviation float32
	// ignoresZero keeps a sample of 0 from counting as a deviation.
	ignoresZero bool
}

// Survivals returns the average for the bytes that survive a young collection.
func Survivals() PaddedAverage { return PaddedAverage{average: Average{Weight: 10}} }

// Promotions returns the average for the bytes that a young collection promotes.
func Promotions() PaddedAverage {
	return PaddedAverage{average: Average{Weight: 10}, ignoresZero: true}
}

// Add takes a sample.
func (p *PaddedAverage) Add(size object.Bytes) {
	a, sample := &p.average, float32(size)
	a.Add(sample)
	if size != 0 || !p.ignoresZero {
		p.deviation = a.blend(p.deviation, max(sample-a.Value, a.Value-sample))
	}
}

// Settle makes it the average of a long run of one size, so that no later sample counts for more than another.
func (p *PaddedAverage) Settle(size object.Bytes) {
	p.average.Samples, p.average.Value, p.deviation = 100, float32(size), 0
}

// Padded returns the prediction.
func (p *PaddedAverage) Padded() object.Bytes {
	return object.Bytes(p.average.Value + float32(3*p.deviation))
}
