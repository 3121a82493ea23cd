package calibrate

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/sim"
)

// The program's own two costs are fitted beside the counters', and numbered after them.
const (
	event machine.Work = machine.MaxWorks + iota
	access
	works = int(access) + 1
)

// kinds lists all that a profile prices, in the order of its Entries.
func kinds() []machine.Work {
	all := []machine.Work{event, access}
	for w := range machine.Counters() {
		all = append(all, machine.Work(w))
	}
	return all
}

func entry(p *sim.Profile, w machine.Work) sim.NamedCost {
	if w >= event {
		return p.Entries()[w-event]
	}
	return p.Entries()[w+2]
}

func nameOf(w machine.Work) string { return entry(new(sim.Profile), w).Name }

func namesOf(some []machine.Work) (names []string) {
	for _, w := range some {
		names = append(names, nameOf(w))
	}
	return names
}

// pricesOf gives a profile's prices in nanoseconds.
func pricesOf(p *sim.Profile) (prices [works]float64) {
	for _, w := range kinds() {
		prices[w] = entry(p, w).Nanos()
	}
	return prices
}
