package generational

import (
	"github.com/gcsim-project/gcsim/object"
)

// A policy is the defaults and rules of one preset.
type policy struct {
	// nursery is a share of the heap, in 120ths. A survivor space is one of survivors parts of the nursery.
	nursery, survivors, card object.Bytes
	tenure                   int
	old                      string
	// limits says how full the nursery may get, and above which size an object is born old.
	limits func(c *collector) (trigger, large object.Bytes)
	// promotionIsSafe guesses whether the old generation can take what a young collection will promote.
	promotionIsSafe func(c *collector) bool
	// threshold returns the age from which the next young collection promotes.
	threshold func(c *collector) int
	// lowWater is the free old space under which a full collection follows a young one.
	lowWater object.Bytes
	// contiguous is HotSpot's layout: two generations, marks in the headers, and no large-object
	// space. Compaction slides young survivors in address order, and if they stay young, allocation spills.
	contiguous bool
	// blindCards dirties a card at every store, and all of old's if a full collection leaves young objects.
	blindCards bool
}

// policies holds the presets by name.
var policies = map[string]*policy{"": &ungar, "factor": &factor, "serial": &serial}

var ungar = policy{
	nursery: 24, survivors: 4, card: 128, tenure: 3, old: "compact",
	limits: func(c *collector) (_, _ object.Bytes) {
		return c.nursery, min(max(c.nursery/8, c.heap.LargeSize()), c.nursery/2)
	},
	promotionIsSafe: (*collector).guaranteesPromotion,
	threshold:       func(c *collector) int { return c.threshold },
}

// factor collects each generation once it is three quarters full, the old one too.
var factor = policy{
	nursery: 15, survivors: 4, card: 128, old: "semispace",
	// So an object born below the trigger always fits.
	limits:          func(c *collector) (_, _ object.Bytes) { return c.nursery / 4 * 3, c.nursery / 4 },
	promotionIsSafe: func(c *collector) bool { return 3*c.tenured.available() > c.tenured.Accounts().Used },
	threshold:       ungar.threshold,
}

// serial is HotSpot's, with NewRatio=2 and SurvivorRatio=8.
var serial = policy{
	nursery: 32, survivors: 8, card: 512, tenure: maxAge, old: "compact", lowWater: 10000, contiguous: true, blindCards: true,
	limits:          func(c *collector) (_, _ object.Bytes) { return c.nursery, c.nursery - c.env.Options.Size("header") },
	promotionIsSafe: (*collector).guaranteesPromotion,
	threshold:       func(c *collector) int { return min(c.ages.threshold(c.survivor*object.Bytes(c.target)/100), c.tenure) },
}

// guaranteesPromotion is HotSpot's test: old has room for all young bytes, or for a padded average of past promotions.
func (c *collector) guaranteesPromotion() bool {
	young := c.eden.Filled() + c.from.Filled()
	for _, m := range c.middles {
		young += m.Filled()
	}
	return !c.tight && c.to.Filled() == 0 && c.tenured.available() >= min(young, c.promotions.Padded())
}
