package advise

import (
	"slices"

	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/object"
)

// A change is all that some candidates do at one site.
type change struct {
	add, remove object.Hints
	why         string
}

// merge lets a better candidate, which comes first, win over one that contradicts it.
func merge(candidates []*candidate) map[*site]change {
	wanted := map[*site]change{}
	for _, c := range candidates {
		for _, at := range c.sites {
			w := wanted[at]
			switch {
			case (w.add|w.remove)&c.hint != 0 || !c.remove && (w.add|c.hint).Check() != nil:
				continue
			case c.remove:
				w.remove |= c.hint
			default:
				w.add |= c.hint
			}
			if w.why != "" {
				w.why += "; "
			}
			w.why += c.why
			wanted[at] = w
		}
	}
	return wanted
}

// disturbedBy reports whether adding hints to a site, and taking them off again, would lose one that is written there.
func (at *site) disturbedBy(hints object.Hints) bool {
	for hint := range at.written {
		if hint&(hints|object.Immortal) != 0 {
			return true
		}
	}
	return false
}

// rules writes candidates as few rules: broad ones first, and then one for each site that those get wrong.
func (s *survey) rules(candidates []*candidate) []hintfile.Rule {
	wanted := merge(candidates)
	var broad []hintfile.Rule
	var names []string
	byName := map[string][]*site{}
	for _, at := range s.sites {
		if w, ok := wanted[at]; ok && at.Name == "" {
			broad = append(broad, hintfile.Rule{Class: at.Class, Add: w.add, Remove: w.remove, Why: w.why})
		} else if at.Name != "" {
			if byName[at.Name] = append(byName[at.Name], at); len(byName[at.Name]) == 2 {
				names = append(names, at.Name)
			}
		}
	}
	for _, name := range names {
		if w, ok := commonChange(byName[name], wanted); ok {
			broad = append(broad, hintfile.Rule{Site: name, Add: w.add, Why: w.why})
		}
	}
	rules, first := broad, (&hintfile.File{Rules: broad}).For("")
	for _, at := range s.sites {
		w := wanted[at]
		added, removed := first.Change(at.Class, at.Name)
		r := hintfile.Rule{Class: at.Class, Site: at.Name, Add: w.add &^ added, Remove: added&^w.add | w.remove&^removed, Why: w.why}
		if r.Add|r.Remove != 0 {
			rules = append(rules, r)
		}
	}
	for i := len(rules) - 1; i > 0; i-- {
		if rules[i].Why == rules[i-1].Why {
			rules[i].Why = ""
		}
	}
	return rules
}

// commonChange finds what to add at most of some sites, if the others can be excepted.
func commonChange(sites []*site, wanted map[*site]change) (change, bool) {
	counts := map[change]int{}
	for _, at := range sites {
		w := wanted[at]
		if counts[w]++; 2*counts[w] > len(sites) {
			return w, w.add != 0 && w.remove == 0 &&
				!slices.ContainsFunc(sites, func(other *site) bool { return wanted[other] != w && other.disturbedBy(w.add) })
		}
	}
	return change{}, false
}
