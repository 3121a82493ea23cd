package regional

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A predictor sizes regional's next evacuation from the past ones. It keeps decaying
// maxima, not averages: a target is about the worst pause.
type predictor struct {
	// perByte is the pause time per byte that survives, and survival the share of eden that does.
	perByte, survival float64
	// perCard is the time to read a card.
	perCard float64
}

// Survival is forgotten slowly, since a program that once kept all that it
// allocated may do so again at any moment.
const (
	costMemory     = 0.98
	survivalMemory = 0.995
)

func (p *predictor) learn(e *evacuation) {
	// With few survivors, the roots would make each byte look dear.
	if e.copied > e.condemned/16 {
		p.perByte = max(float64(e.copyTime)/float64(e.copied), p.perByte*costMemory)
	}
	if e.cards > 0 {
		p.perCard = max(float64(e.cardTime)/float64(e.cards), p.perCard*costMemory)
	}
	p.survival = max(float64(e.copied)/float64(max(e.condemned, 1)), p.survival*survivalMemory, 0.05)
}

// copying returns the time to evacuate so many live bytes.
func (p predictor) copying(live object.Bytes) machine.Picos {
	return machine.Picos(p.perByte * float64(live))
}

// scanning returns the time to read so many cards.
func (p predictor) scanning(cards int) machine.Picos {
	return machine.Picos(p.perCard * float64(cards))
}

// young returns the time to copy what survives of an eden and the survivor regions.
func (p predictor) young(eden, survivors object.Bytes) machine.Picos {
	return p.copying(object.Bytes(p.survival*float64(eden)) + survivors)
}
