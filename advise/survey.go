package advise

import (
	"context"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A survey holds what one trace shows of each site.
type survey struct {
	sites   []*site
	byName  map[siteKey]*site
	byClass map[string][]*site
	// starved says that some run had to wait for a resource.
	starved bool
	leaks   []Leak
	notes   []string
}

type siteKey struct{ class, name string }

type site struct {
	Site
	class *object.Class
	life  trace.Group
	// members counts the references stored in its objects.
	members int64
	// written has the audit of each hint that some of its objects have.
	written map[object.Hints]trace.AuditRow
	// untrue holds the hints that would be false if all its objects had them.
	untrue object.Hints
	// imported says that its objects come from a snapshot, so their births are made up and their deaths unknown.
	imported bool
}

// newSurvey reads and probes a trace, on two cores if the runner has them.
func newSurvey(ctx context.Context, r *experiment.Runner, recipe experiment.Recipe) (*survey, error) {
	bench := r.NewBench(&experiment.Grid{}, recipe)
	defer bench.Close()
	t, err := bench.Trace(ctx)
	if err != nil {
		return nil, err
	}
	s := &survey{byName: map[siteKey]*site{}, byClass: map[string][]*site{}}
	for _, from := range t.Sites {
		class := &t.Classes[from.Class]
		at := &site{Site: Site{Class: class.Name, Name: from.Name}, class: class, written: map[object.Hints]trace.AuditRow{}}
		if recipe.Workload.Scenario != nil {
			at.File, at.Line = from.Origin.File, from.Origin.Line
		}
		s.sites, s.byName[siteKey{at.Class, at.Name}], s.byClass[at.Class] = append(s.sites, at), at, append(s.byClass[at.Class], at)
	}
	for _, row := range t.Audit {
		s.byName[siteKey{row.Class, row.Site}].written[hintOf(row.Hint)] = row
	}
	if t.SnapshotEvents > 0 {
		s.notes = []string{"A snapshot shows one instant, and no lifetimes, so no hint is proposed for its objects and none is called a leak."}
	}
	// The probe writes only what is untrue of each site, which the other pass does not read.
	passes := []func(context.Context, *trace.Trace) error{s.probe, s.describe}
	return s, r.Each(ctx, len(passes), func(ctx context.Context, i int) error {
		return r.Work(ctx, sim.HostMemory(&t.Summary, sim.DefaultHeap(&t.Summary)), func() error { return passes[i](ctx, t) })
	})
}

// describe learns how each site's objects live, and which leak.
func (s *survey) describe(ctx context.Context, t *trace.Trace) error {
	_, end := experiment.Watch(ctx, "measuring lifetimes", 0)
	defer end()
	description, err := trace.DescribeAfter(ctx, t, t.SnapshotEvents)
	if err != nil {
		return err
	}
	for _, g := range description.Sites {
		s.sites[g.Index].life = g
	}
	if err := s.scan(ctx, t); err != nil {
		return err
	}
	end()
	s.leaks, err = s.findLeaks(ctx, t)
	return err
}

// hintOf reads the hint of an audit's row, which is always one.
func hintOf(name string) object.Hints {
	hint, _ := object.ParseHints(name)
	return hint
}

// scan counts each site's members, and marks the sites that a snapshot allocates at.
func (s *survey) scan(ctx context.Context, t *trace.Trace) error {
	siteOf := make([]uint32, t.IDs)
	var events int64
	return t.Each(ctx, func(batch []trace.Event) error {
		for i := range batch {
			e := &batch[i]
			if e.Op.IsEvent() {
				events++
			}
			if e.Op == trace.OpNew {
				if siteOf[e.Object] = e.Index; events <= t.SnapshotEvents {
					s.sites[e.Index].imported = true
				}
			}
			if (e.Op == trace.OpNew || e.Op == trace.OpSet) && e.Object != 0 && e.Place.Holder != 0 {
				s.sites[siteOf[e.Place.Holder]].members++
			}
		}
		return nil
	})
}

// probe makes every object a tardy keystone, and lets the audit say where that
// is false. Neither hint changes a lifetime, so one build judges all sites.
func (s *survey) probe(ctx context.Context, t *trace.Trace) error {
	advance, end := experiment.Watch(ctx, "finding where hints are true", t.Events)
	defer end()
	probed, err := trace.Rebuild(t, trace.Options{Context: ctx, Progress: advance, Overlay: func(string, string, object.Hints) (add, remove object.Hints) {
		return object.Tardy | object.Keystone, 0
	}})
	if err != nil {
		return err
	}
	defer probed.Close()
	for _, row := range probed.Audit {
		if row.Wrong > 0 {
			s.byName[siteKey{row.Class, row.Site}].untrue |= hintOf(row.Hint)
		}
	}
	return nil
}

// falsehoods returns the rows of an audit that show an added hint to be false.
func (s *survey) falsehoods(wanted map[*site]change, audit []experiment.Audit) (rows []experiment.Audit) {
	for _, row := range audit {
		if row.Wrong > 0 && wanted[s.byName[siteKey{row.Class, row.Site}]].add&hintOf(row.Hint) != 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// strike keeps hints that another seed showed to be false from being proposed
// again. A hint that fails round after round is struck at every site, so the rounds end.
func (s *survey) strike(refuted []Refutation, round int) {
	const patience = 3
	for _, r := range refuted {
		sites := []*site{s.byName[siteKey{r.Class, r.Site}]}
		if round >= patience {
			sites = s.sites
		}
		for _, at := range sites {
			at.untrue |= hintOf(r.Hint)
		}
	}
}
