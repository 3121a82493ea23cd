package advise

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// A kind of candidate adds one hint, or removes it.
type kind struct {
	hint   object.Hints
	remove bool
}

// A candidate is a proposal that has yet to be judged.
type candidate struct {
	kind
	sites   []*site
	tail    int // how many of the last sites may be too light to be worth a rule
	why     string
	untrue  bool // the hint that it removes
	alone   *trial
	verdict string
}

// Bounds on the candidates of one kind, and so on the replays and the rules.
const (
	// The weightiest units are each a candidate, if they have apartShare of the weight. They must also have the
	// share worthwhile of the whole workload's weight, as a lighter one is unlikely to gain that much alone.
	mostApart  = 3
	apartShare = 0.1
	// All the others are one candidate. Those past mostUnits, and the last tailShare of the weight, are its tail.
	mostUnits = 100
	tailShare = 0.005
)

// candidates lists what is worth a replay. None adds a hint that is false of the surveyed trace.
func (s *survey) candidates() []*candidate {
	var all []*candidate
	add := func(hint object.Hints, why string, weight func(*site) float64, suits func(*site) bool) {
		sites := s.where(func(at *site) bool { return s.mayAdd(at, hint) && suits(at) })
		var whole float64
		for _, at := range s.sites {
			if at.written[object.Immortal].Objects == 0 { // immortals are not traced
				whole += weight(at)
			}
		}
		all = append(all, group(kind{hint: hint}, why, sites, weight, worthwhile*whole)...)
	}
	permanent := func(at *site) bool { return at.life.Deaths == 0 && at.settled() && at.untrue&object.Immortal == 0 }
	add(object.Immortal, "none ever dies, and their number stops growing", (*site).residence, permanent)
	add(object.Tardy, "none dies young", (*site).residence, func(at *site) bool { return !permanent(at) })
	add(object.Keystone, "no other object ever refers to their members", s.membership(), func(at *site) bool { return at.members > 0 && !permanent(at) })
	if holders := s.where(func(at *site) bool {
		return s.starved && len(at.class.Holds) > 0 && at.life.Deaths > 0 && s.mayAdd(at, object.Timely)
	}); holders != nil {
		all = append(all, &candidate{kind: kind{hint: object.Timely}, sites: holders,
			why: "once dead, they hold up the resource " + holders[0].class.Holds[0].Resource})
	}
	for _, name := range object.HintNames() {
		all = append(all, s.removals(hintOf(name))...)
	}
	return all
}

func (s *survey) removals(hint object.Hints) []*candidate {
	k, why := kind{hint, true}, "the hint costs more than it saves"
	if hint == object.Timely {
		why += ", if late finalization will do"
	}
	all := group(k, why, s.where(func(at *site) bool { return at.written[hint].Objects > 0 && !at.refutes(hint) }),
		func(at *site) float64 { return float64(at.written[hint].Objects) }, 0)
	wrong := s.where(func(at *site) bool { return at.refutes(hint) })
	if wrong == nil {
		return all
	}
	falsified := []*candidate{{kind: k, sites: wrong}} // one false keystone that stayed would leave every run unsound
	if hint != object.Keystone {
		falsified = group(k, "", wrong, func(at *site) float64 { return float64(at.written[hint].WrongBytes + 1) }, 0)
	}
	for _, c := range falsified {
		var wrong, objects int64
		for _, at := range c.sites {
			wrong, objects = wrong+at.written[hint].Wrong, objects+at.written[hint].Objects
		}
		c.untrue, c.tail = true, 0
		c.why = fmt.Sprintf("the hint is false of %d of %d objects; the first: %s", wrong, objects, c.sites[0].written[hint].Detail)
	}
	return append(falsified, all...)
}

// refutes reports that a written hint is false here. Tardy is judged by age, which a snapshot's objects lack.
func (at *site) refutes(hint object.Hints) bool {
	return at.written[hint].Wrong > 0 && (!at.imported || hint != object.Tardy)
}

func (s *survey) where(test func(*site) bool) (sites []*site) {
	for _, at := range s.sites {
		if test(at) {
			sites = append(sites, at)
		}
	}
	return sites
}

// mayAdd reports whether a hint would be true and new at a site, and a rule could say so.
func (s *survey) mayAdd(at *site, hint object.Hints) bool {
	if at.imported || at.untrue&hint != 0 || at.written[hint].Objects == at.life.Objects || at.written[object.Immortal].Objects > 0 {
		return false
	}
	// A timely object that became immortal would lose a guarantee on other inputs.
	if hint == object.Immortal && at.written[object.Timely].Objects > 0 {
		return false
	}
	// Only a rule for its whole class reaches a site without a name.
	return at.Name != "" || !slices.ContainsFunc(s.byClass[at.Class], func(other *site) bool { return other != at && other.disturbedBy(hint) })
}

// settled reports that a site has as many live objects at the end as it had four fifths of the way through.
func (at *site) settled() bool {
	live := at.life.LiveObjects
	return live[len(live)-3] == live[len(live)-1]
}

// residence estimates the share of all tracing that a site's objects cause.
func (at *site) residence() float64 {
	const perObject = 64 // marking an object costs about as much as copying this many bytes
	var live int64
	for _, n := range at.life.LiveObjects {
		live += n
	}
	return float64(float64(live+1) * (perObject + float64(at.life.Bytes)/float64(max(at.life.Objects, 1))))
}

// membership weighs a keystone by its members: a counting collector saves on
// each that is stored, and a tracing one on each that stays.
func (s *survey) membership() func(*site) float64 {
	staying := func(at *site) float64 { return at.residence() * float64(at.members) / float64(max(at.life.Objects, 1)) }
	allStored, allStaying := 1.0, 1.0
	for _, at := range s.sites {
		allStored, allStaying = allStored+float64(at.members), allStaying+staying(at)
	}
	return func(at *site) float64 { return float64(at.members)/allStored + staying(at)/allStaying }
}

// A unit is the sites that have one name, whatever their classes, or one site that has none.
type unit struct {
	sites  []*site
	weight float64
}

// group makes a few candidates of any number of sites. No unit that weighs less than leastApart is one by itself.
func group(k kind, why string, sites []*site, weight func(*site) float64, leastApart float64) (candidates []*candidate) {
	slices.SortStableFunc(sites, func(a, b *site) int { return cmp.Compare(weight(b), weight(a)) })
	var units []*unit
	var total float64
	named := map[string]*unit{}
	for _, at := range sites {
		u := named[at.Name]
		if u == nil || at.Name == "" {
			u = &unit{}
			units, named[at.Name] = append(units, u), u
		}
		u.sites, u.weight, total = append(u.sites, at), u.weight+weight(at), total+weight(at)
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(b.weight, a.weight) })
	left, apart := total, true
	for i, u := range units {
		light := i >= mostUnits || left < tailShare*total
		if apart && !light {
			candidates = append(candidates, &candidate{kind: k, why: why})
			apart = i < mostApart && u.weight >= max(apartShare*total, leastApart)
		}
		last := candidates[len(candidates)-1]
		if last.sites, left = append(last.sites, u.sites...), left-u.weight; light {
			last.tail += len(u.sites)
		}
	}
	return candidates
}
