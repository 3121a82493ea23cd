package regional

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A predictor sizes the next evacuation from the past ones. It keeps decaying
// maxima, not averages: a target is about the worst pause.
type predictor struct {
	// perByte is the pause time per byte that survives, and survival the share of eden that does.
	perByte, survival float64
}

// Survival is forgotten slowly, since a program that once kept all that it
// allocated may do so again at any moment.
const (
	costMemory     = 0.98
	survivalMemory = 0.995
)

func (p *predictor) learn(work machine.Picos, survived, young object.Bytes) {
	// With few survivors, the roots would make each byte look dear.
	if survived > young/16 && survived > 0 {
		p.perByte = max(float64(work)/float64(survived), p.perByte*costMemory)
	}
	p.survival = max(float64(survived)/float64(max(young, 1)), p.survival*survivalMemory, 0.05)
}

// copying returns the time to evacuate so many live bytes.
func (p predictor) copying(live object.Bytes) machine.Picos {
	return machine.Picos(p.perByte * float64(live))
}

// young returns the time to collect an eden and the survivor regions.
func (p predictor) young(eden, survivors object.Bytes) machine.Picos {
	return p.copying(object.Bytes(p.survival*float64(eden)) + survivors)
}
