package experiment

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestThinningKeepsTheLongestPauseAndTheSawTooth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := &Series{}
	for i := range object.Nanos(100_000) {
		s.Pauses = append(s.Pauses, sim.Pause{Start: i * 1000, Duration: object.Nanos(random.IntN(900))})
		s.Samples = append(s.Samples, sim.Sample{Time: i * 1000, Used: object.Bytes(10 + i%50)})
	}
	s.Pauses[54_321].Duration = 999
	longest := s.Pauses[54_321]
	for _, points := range []int{mostPoints, fewestPoints} {
		if s.thin(points); len(s.Pauses) > points || len(s.Samples) > points || len(s.Samples) < points/2 {
			t.Fatalf("%d pauses and %d samples, for %d points", len(s.Pauses), len(s.Samples), points)
		}
		if !slices.ContainsFunc(s.Pauses, func(p sim.Pause) bool { return p.Start == longest.Start }) {
			t.Error("the longest pause is gone")
		}
		for i, sample := range s.Samples[1:] {
			if sample.Used != 10 && sample.Used != 59 || sample.Time <= s.Samples[i].Time {
				t.Fatalf("%+v is not the next peak or trough", sample)
			}
		}
	}
}
