package hotspot

import (
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

func TestPaddedAverageIsAsWorkedByHand(t *testing.T) {
	p := Promotions()
	for i, step := range []struct{ sample, want object.Bytes }{
		{1024, 1024},         // weight 1: no deviation yet
		{2048, 1536 + 3*256}, // weight 1/2
		{0, 1029 + 3*256},    // weight 33%, and a zero leaves the deviation alone
	} {
		if p.Add(step.sample); p.Padded() != step.want {
			t.Errorf("after sample %d: got %d, want %d", i+1, p.Padded(), step.want)
		}
	}
}

func TestAZeroIsADeviationOfSurvivals(t *testing.T) {
	p := Survivals()
	p.Add(1024)
	if p.Add(0); p.Padded() != 512+3*256 {
		t.Errorf("got %d", p.Padded())
	}
}

func TestAnAverageIsAPlainMeanUntilItsWeightTakesOver(t *testing.T) {
	a := Average{Weight: 50}
	for i, step := range []struct{ sample, want float32 }{{8, 8}, {0, 4}, {0, 2}, {6, 4}} {
		if a.Add(step.sample); a.Value != step.want {
			t.Errorf("after sample %d: got %g, want %g", i+1, a.Value, step.want)
		}
	}
}
