package generational

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/copying"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "generational", About: "collects young objects often, and old ones seldom", New: create,
		Options: []collectors.Option{
			{Name: "preset", Type: collectors.Choice, Choices: []string{"factor", "serial"},
				Help: "follow the policy of Factor's collector, or of HotSpot Serial; other options still apply"},
			{Name: "generations", Type: collectors.Whole, Default: "2", Min: 1, Max: 32, Help: "how many, the old one included"},
			{Name: "nursery", Type: collectors.Size, Min: 8, Live: true, Try: []string{"1/128", "1/64", "1/32", "1/16", "1/8", "1/5", "1/3", "1/2"},
				Help: "the space that objects are born in (default: 1/5 of the heap; serial 4/15; factor 1/8)"},
			{Name: "flexible", Type: collectors.Switch, Default: "false", Try: []string{"false", "true"},
				Help: "Appel's nursery: after each collection it takes all free memory but its copy reserve, up to nursery if that is given"},
			{Name: "survivor", Type: collectors.Size, Try: []string{"1/256", "1/64", "1/32", "1/16", "1/8"},
				Help: "each of the two survivor spaces (default: 1/4 of the nursery; serial 1/8; factor none)"},
			{Name: "middle", Type: collectors.Size, Min: 8,
				Help: "each generation between the youngest and the old (default: together, 1/8 of the heap)"},
			{Name: "tenure", Type: collectors.Whole, Max: maxAge, Live: true, Try: []string{"0", "1", "2", "4", "15"},
				Help: "the greatest age in a survivor space; 0 promotes at once (default: 3; serial 15; factor 0)"},
			{Name: "old", Type: collectors.Choice, Choices: []string{"compact", "semispace", "marksweep"}, Try: []string{"compact", "semispace", "marksweep"},
				Help: "how the old generation is collected (default: compact; factor semispace)"},
			{Name: "barrier", Type: collectors.Choice, Default: "cards", Choices: []string{"cards", "remset"}, Try: []string{"cards", "remset"},
				Help: "a card table, or a remembered set of slots"},
			{Name: "card", Type: collectors.Size, Min: 8, Max: 1 << 20,
				Help: "bytes per card, a power of two (default: 128; serial 512)"},
			copying.Order(),
		},
	}
}

const maxAge = 15

// settings is what the options and the preset come to.
type settings struct {
	generations                     int
	nursery, survivor, middle, card object.Bytes
	tenure                          int
	old                             string
	cards, flexible, depthFirst     bool
	policy                          *policy
	// target is the percentage of a survivor space that an adaptive tenuring threshold aims to fill.
	target int
	// deadRatio is the percentage of a compacted old generation that may stay dead, to save moving what lies above.
	deadRatio int
	own       hotspot.Own
	// live says that requests may change nursery and tenure.
	live bool
}

func resolve(o collectors.Options, limit object.Bytes) (settings, error) {
	p := policies[o.Choice("preset")]
	s := settings{generations: o.Whole("generations"), cards: o.Choice("barrier") == "cards", policy: p, target: 50, live: true}
	s.flexible, s.depthFirst = o.Switch("flexible"), o.Choice("order") == "depth"
	s.nursery = choose(o, "nursery", o.Size, limit*p.nursery/120&^7)
	s.tenure = choose(o, "tenure", o.Whole, p.tenure)
	if s.tenure > 0 || p.contiguous {
		s.survivor = min(s.nursery/p.survivors, max(limit-s.nursery, 0)/8) &^ 7
	}
	s.survivor = choose(o, "survivor", o.Size, s.survivor)
	s.middle = choose(o, "middle", o.Size, limit/8/object.Bytes(max(s.generations-2, 1))&^7)
	s.card = choose(o, "card", o.Size, p.card)
	s.old = choose(o, "old", o.Choice, p.old)
	return s, s.check(o, limit)
}

func choose[T object.Bytes | int | string](o collectors.Options, name string, get func(string) T, otherwise T) T {
	if o.Given(name) {
		return get(name)
	}
	return otherwise
}

func (s *settings) check(o collectors.Options, limit object.Bytes) error {
	switch {
	case bits.OnesCount64(uint64(s.card)) != 1:
		return fmt.Errorf("card=%d is not a power of two", s.card)
	case o.Given("card") && !s.cards:
		return errors.New("card needs barrier=cards")
	case o.Given("middle") && s.generations < 3:
		return errors.New("middle needs generations=3 or more")
	case s.generations == 1 && (s.flexible || o.Given("nursery") || o.Given("survivor") || o.Given("tenure")):
		return errors.New("generations=1 has no nursery or survivor spaces")
	case s.policy.contiguous && s.generations != 2:
		return errors.New("preset=serial has two generations")
	case s.generations == 1:
		return nil
	case s.nursery >= limit:
		return fmt.Errorf("%w: a nursery of %s leaves nothing of a heap of %s", collectors.ErrHeapTooSmall, s.nursery, limit)
	case max(s.survivor, s.middle) > heap.MaxLimit || s.young() >= limit:
		return fmt.Errorf("%w: the nursery of %s and the other young spaces leave nothing of a heap of %s", collectors.ErrHeapTooSmall, s.nursery, limit)
	}
	return nil
}

func (s *settings) young() object.Bytes {
	return s.nursery + 2*s.survivor + object.Bytes(s.generations-2)*s.middle
}
