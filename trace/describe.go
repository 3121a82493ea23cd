package trace

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// A Description says what a trace's objects are like. Ages are in bytes
// allocated since an object's birth, as is usual for collectors.
type Description struct {
	All Group `json:"all"`
	// Classes and Sites have those that allocate, the most bytes first.
	Classes []Group `json:"classes"`
	Sites   []Group `json:"sites"`
	// Sizes counts objects by size, up to each power of two.
	Sizes []Bucket `json:"sizes"`
	// Survival says how much outlives each age that is a power of two.
	Survival []Survival `json:"survival"`
	// Live samples the live heap at up to 100 evenly spaced events.
	Live []Sample `json:"live"`
}

// A Group is the objects of one site, one class, or the whole trace.
type Group struct {
	Class string `json:"class,omitempty"`
	Site  string `json:"site,omitempty"`
	// Index is the place in Tables.Sites or Tables.Classes.
	Index     int          `json:"-"`
	Objects   int64        `json:"objects"`
	Bytes     object.Bytes `json:"bytes"`
	Deaths    int64        `json:"deaths"`
	DeadBytes object.Bytes `json:"dead_bytes"`
	// Lifetimes counts the dead by their age at death, up to each power of two.
	Lifetimes []Bucket `json:"lifetimes"`
	// LiveObjects is the count at the end of each tenth of the events.
	LiveObjects [10]int64 `json:"live_objects"`
}

// A Bucket counts what measures at most UpTo, and more than half of that.
type Bucket struct {
	UpTo    object.Bytes `json:"up_to_bytes"`
	Objects int64        `json:"objects"`
	Bytes   object.Bytes `json:"bytes"`
}

// Survival is the share that lives to more than an age. An object that the
// trace ends on counts for the ages that it has reached (Kaplan and Meier).
type Survival struct {
	Age     object.Bytes `json:"age_bytes"`
	Objects float64      `json:"share_of_objects"`
	Bytes   float64      `json:"share_of_bytes"`
}

// A Sample is the live heap after an event.
type Sample struct {
	Event     int64        `json:"event"`
	Allocated object.Bytes `json:"allocated_bytes"`
	Objects   int64        `json:"live_objects"`
	Bytes     object.Bytes `json:"live_bytes"`
}

// MedianLifetime returns the power of two by which half of the objects are
// dead, or false if more than half never die.
func (g *Group) MedianLifetime() (object.Bytes, bool) {
	var dead int64
	for _, b := range g.Lifetimes {
		if dead += b.Objects; 2*dead >= g.Objects {
			return b.UpTo, true
		}
	}
	return 0, false
}

// A histogram has a bucket for each power of two, as far as any is used.
type histogram []Bucket

func (h *histogram) add(measure object.Bytes, objects int64, bytes object.Bytes) {
	i := bits.Len64(uint64(max(measure, 1) - 1))
	*h = extend(*h, i+1)
	b := &(*h)[i]
	b.UpTo, b.Objects, b.Bytes = 1<<i, b.Objects+objects, b.Bytes+bytes
}

func (h histogram) used() []Bucket {
	return slices.DeleteFunc(append([]Bucket{}, h...), func(b Bucket) bool { return b.Objects == 0 })
}

func (g *Group) add(other *Group) {
	g.Objects += other.Objects
	g.Bytes += other.Bytes
	g.Deaths += other.Deaths
	g.DeadBytes += other.DeadBytes
	for _, b := range other.Lifetimes {
		(*histogram)(&g.Lifetimes).add(b.UpTo, b.Objects, b.Bytes)
	}
	for i, n := range other.LiveObjects {
		g.LiveObjects[i] += n
	}
}

const samples = 100

type describer struct {
	after   int64
	events  int64
	now     Sample
	taken   int64 // samples
	live    []Sample
	sites   []Group
	sizes   histogram
	objects []described // by ID
}

type described struct {
	born, size object.Bytes
	site       uint32
	live       bool
}

// Describe reads a trace once, and describes it.
func Describe(ctx context.Context, t *Trace) (*Description, error) { return DescribeAfter(ctx, t, 0) }

// DescribeAfter is Describe with its samples of the live heap spread over what follows an event.
func DescribeAfter(ctx context.Context, t *Trace, event int64) (*Description, error) {
	d := &describer{after: event, events: t.Events, sites: make([]Group, len(t.Sites)), objects: make([]described, t.IDs), live: []Sample{}}
	if err := t.Each(ctx, d.read); err != nil {
		return nil, err
	}
	d.sample()
	out := &Description{Sizes: d.sizes.used(), Live: d.live}
	classes := make([]Group, len(t.Classes))
	firsts := map[siteKey]*Group{} // sites that differ only in their layout are one
	for i, site := range t.Sites {
		s, c := &d.sites[i], &classes[site.Class]
		s.Lifetimes = histogram(s.Lifetimes).used()
		s.Class, s.Site, s.Index = t.className(uint32(i)), site.Name, i
		c.Class, c.Index = s.Class, int(site.Class)
		c.add(s)
		out.All.add(s)
		if key := (siteKey{class: ClassID(site.Class), name: site.Name}); firsts[key] == nil {
			firsts[key] = s
		} else {
			firsts[key].add(s)
			*s = Group{}
		}
	}
	out.Survival = d.survival(out.All)
	out.All.Lifetimes = histogram(out.All.Lifetimes).used()
	out.Classes, out.Sites = ranked(classes), ranked(d.sites)
	return out, nil
}

func ranked(groups []Group) []Group {
	groups = slices.DeleteFunc(groups, func(g Group) bool { return g.Objects == 0 })
	for i := range groups {
		groups[i].Lifetimes = histogram(groups[i].Lifetimes).used()
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Site, b.Site))
	})
	return groups
}

func (d *describer) read(batch []Event) error {
	for i := range batch {
		e := &batch[i]
		if e.Op.IsEvent() {
			if d.due() {
				d.sample()
			}
			d.now.Event++
		}
		switch e.Op {
		case OpNew:
			size, g := object.Bytes(e.Amount), &d.sites[e.Index]
			d.now.Allocated += size
			d.now.Objects++
			d.now.Bytes += size
			d.objects[e.Object] = described{d.now.Allocated, size, e.Index, true}
			d.sizes.add(size, 1, size)
			g.Objects++
			g.Bytes += size
		case OpDeath:
			o := &d.objects[e.Object]
			o.live = false
			d.now.Objects--
			d.now.Bytes -= o.size
			g := &d.sites[o.site]
			g.Deaths++
			g.DeadBytes += o.size
			(*histogram)(&g.Lifetimes).add(d.now.Allocated-o.born, 1, o.size)
		}
	}
	return nil
}

func (d *describer) due() bool {
	return d.taken < samples && (d.now.Event-d.after)*samples >= (d.taken+1)*(d.events-d.after)
}

func (d *describer) sample() {
	const perTenth = samples / 10
	for d.due() {
		if d.taken++; d.taken%perTenth == 0 {
			for i := range d.sites {
				d.sites[i].LiveObjects[d.taken/perTenth-1] = d.sites[i].Objects - d.sites[i].Deaths
			}
		}
	}
	if d.now.Event > 0 {
		d.live = append(d.live, d.now)
	}
}

func (d *describer) survival(all Group) []Survival {
	var lasting histogram
	for _, o := range d.objects {
		if o.live {
			lasting.add(d.now.Allocated-o.born, 1, o.size)
		}
	}
	n := max(len(lasting), len(all.Lifetimes))
	dead, lasting := extend(all.Lifetimes, n), extend(lasting, n)
	rows, s := []Survival{}, Survival{Objects: 1, Bytes: 1}
	objects, bytes := all.Objects, all.Bytes // at risk
	for i := range n {
		if s.Age = 1 << i; dead[i].Objects > 0 {
			s.Objects *= 1 - float64(dead[i].Objects)/float64(objects)
			s.Bytes *= 1 - float64(dead[i].Bytes)/float64(max(bytes, 1))
		}
		rows = append(rows, s)
		objects, bytes = objects-dead[i].Objects-lasting[i].Objects, bytes-dead[i].Bytes-lasting[i].Bytes
	}
	return rows
}
