package hintfile

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Rules are the rules for one workload. Nil means none.
type Rules struct {
	list    []Rule
	byMatch map[match][]int
}

// A match is a class and a site, either of which may be empty for any.
type match struct{ class, site string }

// For returns the rules that bear on the workload of this name. A nil File has none.
func (f *File) For(workload string) *Rules {
	if f == nil {
		return nil
	}
	rules := &Rules{byMatch: map[match][]int{}}
	for _, r := range f.Rules {
		if m := (match{r.Class, r.Site}); r.Workload == "" || r.Workload == workload {
			rules.list, rules.byMatch[m] = append(rules.list, r), append(rules.byMatch[m], len(rules.list))
		}
	}
	if rules.list == nil {
		return nil
	}
	return rules
}

// List returns a copy of the rules, in order.
func (rules *Rules) List() []Rule {
	if rules == nil {
		return nil
	}
	return slices.Clone(rules.list)
}

// MarshalJSON gives the list, which is what identifies a run.
func (rules *Rules) MarshalJSON() ([]byte, error) { return json.Marshal(rules.list) }

// Change returns the hints that objects of this class, from this site, gain and lose.
func (rules *Rules) Change(class, site string) (add, remove object.Hints) {
	if rules == nil {
		return 0, 0
	}
	by := rules.byMatch
	matching := slices.Concat(by[match{}], by[match{class: class}], by[match{site: site}], by[match{class, site}])
	slices.Sort(matching)
	for _, i := range slices.Compact(matching) {
		r := rules.list[i]
		if r.Add&(object.Timely|object.Tardy) != 0 {
			r.Remove |= object.Immortal // which would otherwise beat them
		}
		add, remove = add&^r.Remove|r.Add, remove&^r.Add|r.Remove
	}
	return add, remove
}

// Check refuses a rule that matches nothing in the workload's finished trace.
func (rules *Rules) Check(workload string, t *trace.Tables) error {
	var classes, sites []string
	known := map[match]bool{{}: true}
	for _, c := range t.Classes {
		classes, known[match{class: c.Name}] = append(classes, c.Name), true
	}
	for _, s := range t.Sites {
		if !known[match{site: s.Name}] {
			sites = append(sites, s.Name)
		}
		known[match{site: s.Name}], known[match{classes[s.Class], s.Name}] = true, true
	}
	for _, r := range rules.List() {
		var err error
		switch {
		case known[match{r.Class, r.Site}]:
			continue
		case !known[match{class: r.Class}]:
			err = input.Unknown("class", r.Class, classes)
		case !known[match{site: r.Site}]:
			err = input.Unknown("site", r.Site, sites)
		default:
			err = fmt.Errorf("site %q allocates no %s", r.Site, r.Class)
		}
		return r.At.Errorf("this rule matches nothing in %s: %w", workload, err)
	}
	return nil
}
