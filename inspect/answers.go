package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// whole writes a figure exactly, so that the columns of a table add up.
func whole[T ~int | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func hex(a heap.Address) string { return "0x" + strconv.FormatUint(uint64(a), 16) }

func sentence(format string, args ...any) string {
	return texttable.Wrap(fmt.Sprintf(format, args...), "  ")
}

// A cut says how many rows a limit left out.
type cut struct {
	LeftOut int `json:"left_out,omitempty"`
}

func (c cut) note() string {
	if c.LeftOut == 0 {
		return ""
	}
	return sentence("... and %d more; limit=all shows them.", c.LeftOut)
}

func (t Tally) phrase() string {
	if t.Objects == 1 {
		return fmt.Sprintf("1 object, %d bytes", t.Bytes)
	}
	return fmt.Sprintf("%d objects, %d bytes", t.Objects, t.Bytes)
}

var objectTitles = []string{">object", "class", ">bytes", "space", ">address", ">age", "state", "hints"}

// objectTable has the columns of an object, after any others.
func objectTable(before ...string) *texttable.Table {
	return texttable.New(append(before, objectTitles...)...)
}

func (o Object) cells(before ...string) []string {
	state := "floating"
	if o.Live {
		state = "live"
	}
	if o.Pins > 0 {
		state += ", pinned"
	}
	return append(before, whole(o.Number), o.Class, whole(o.Size), o.Space, hex(o.Address), whole(o.Age), state, strings.Join(o.Hints, ","))
}

// String says in a line how far the run has come.
func (p Position) String() string {
	s := fmt.Sprintf("At event %d of %d: time %v, collections %d.", p.Event, p.Events, p.Time, p.Collections)
	if p.Thread != "" {
		s += " The thread is " + p.Thread + "."
	}
	if p.Returned != nil {
		s += fmt.Sprintf(" It returned %d bytes.", *p.Returned)
	}
	switch p.Status {
	case "":
	case sim.OK:
		s += " The trace has ended."
	default:
		s += fmt.Sprintf(" The run has stopped, %s: %s.", p.Status, p.Detail)
	}
	return s
}

func (p Position) text() string { return sentence("%v", p) }

func (t Timing) text() string {
	return sentence("Events %d to %d: run time %v, GC time %v, paused %v, collections %d.", t.From, t.To, t.Run, t.GC, t.Paused, t.Collections)
}

func (r Room) text() string {
	t := texttable.New("space", ">generation", ">total", ">used", ">free", ">wasted")
	add := func(name, generation string, u Usage) {
		t.Add(name, generation, whole(u.Total), whole(u.Used), whole(u.Free), whole(u.Wasted))
	}
	for _, s := range r.Spaces {
		if s.Generation == nil {
			add(s.Name, "-", s.Usage)
		} else {
			add(s.Name, whole(*s.Generation), s.Usage)
		}
	}
	t.Add("spare semispace", "", whole(r.Spare), "", "", "")
	t.Add("unclaimed", "", whole(r.Unclaimed), "", whole(r.Unclaimed), "")
	add("heap", "", Usage{r.Heap, r.All.Used, r.All.Free + r.Unclaimed, r.All.Wasted})
	t.Add("")
	t.Add("card table", "", whole(r.Cards), "", "", "")
	t.Add("other tables", "", whole(r.Tables-r.Cards), "", "", "")
	t.Add("code heap", "", whole(r.Code.Total), whole(r.Code.Used), whole(r.Code.Free), "")
	return t.String()
}

type statsAnswer struct {
	HeapStats
	cut
}

func (a statsAnswer) text() string {
	t := texttable.New("class", ">objects", ">bytes", ">live", ">live bytes", ">floating", ">floating bytes")
	for _, c := range append(slices.Clip(a.Classes), a.All) {
		t.Add(cmp.Or(c.Class, "(all)"), whole(c.Objects), whole(c.Bytes), whole(c.Live.Objects), whole(c.Live.Bytes), whole(c.Floating.Objects), whole(c.Floating.Bytes))
	}
	return t.String() + a.note()
}

type instancesAnswer struct {
	Tally
	Instances []Object `json:"instances"`
	cut
}

func (a instancesAnswer) text() string {
	if a.Objects == 0 {
		return "No objects.\n"
	}
	t := objectTable()
	for _, o := range a.Instances {
		t.Add(o.cells()...)
	}
	return t.String() + a.note() + sentence("%s.", a.phrase())
}

type rootsAnswer struct {
	Roots []Root `json:"roots"`
	cut
}

func (a rootsAnswer) text() string {
	t := objectTable("root")
	for _, r := range a.Roots {
		t.Add(r.cells(r.Name)...)
	}
	return t.String() + a.note()
}

type showAnswer struct {
	Object
	Referents []Holding `json:"referents"` // by this object's slot
	cut
}

func (a showAnswer) text() string {
	t := objectTable("slot")
	t.Add(a.cells("itself")...)
	for _, r := range a.Referents {
		t.Add(r.cells(r.slot())...)
	}
	life := fmt.Sprintf("Born at event %d", a.Born)
	if a.Site != "" {
		life += ", at the site " + a.Site
	}
	if !a.Live {
		life += fmt.Sprintf("; unreachable since event %d", a.Died)
	}
	if a.Finalized != 0 {
		life += fmt.Sprintf("; finalized at event %d", a.Finalized)
	}
	return t.String() + a.note() + sentence("%s. Null slots: %d of %d.", life, a.Slots-len(a.Referents)-a.LeftOut, a.Slots)
}

type referencesAnswer struct {
	Referrers
	cut
}

func (a referencesAnswer) text() string {
	if len(a.Roots)+len(a.Holders) == 0 {
		return "Nothing refers to it.\n"
	}
	t := objectTable("from")
	for _, root := range a.Roots {
		t.Add(root, "(a root)")
	}
	for _, h := range a.Holders {
		t.Add(h.cells(h.place())...)
	}
	return t.String() + a.note()
}

func (h Holding) place() string { return whole(h.Number) + "." + h.slot() }

func (h Holding) slot() string {
	if h.Strength == "" {
		return whole(h.Slot)
	}
	return fmt.Sprintf("%d (%v)", h.Slot, h.Strength)
}

type pathAnswer struct {
	Path
	cut
}

func (a pathAnswer) text() string {
	if a.Root == "" {
		return sentence("No path: object %d has been floating garbage since event %d.", a.Target.Number, a.Target.Died)
	}
	t, from := objectTable("from"), a.Root
	for _, h := range a.Through {
		t.Add(h.cells(from)...)
		from = h.place()
	}
	if a.LeftOut > 0 {
		from = "..."
	}
	t.Add(a.Target.cells(from)...)
	return t.String() + a.note()
}

type labelsAnswer struct {
	Labels []Label `json:"labels"`
}

func (a labelsAnswer) text() string {
	t := texttable.New("label", ">count", ">first event", ">last event")
	for _, l := range a.Labels {
		t.Add(l.Name, whole(l.Count), whole(l.First), whole(l.Last))
	}
	return t.String()
}

type metricsAnswer sim.Metrics

func (a metricsAnswer) text() string {
	t := texttable.New("metric", ">value")
	for _, name := range slices.Sorted(maps.Keys(a)) {
		t.Add(name, a[name].String())
	}
	return t.String()
}

type freedAnswer struct {
	Freed object.Bytes `json:"freed_bytes"`
	// Pragmas are those in force that held the collection back.
	Pragmas []string `json:"pragmas,omitempty"`
}

func (a freedAnswer) text() string {
	if a.Pragmas != nil {
		return sentence("Freed %d bytes, under %s.", a.Freed, strings.Join(a.Pragmas, " and "))
	}
	return sentence("Freed %d bytes.", a.Freed)
}

type scanAnswer struct {
	freedAnswer
	Objects int `json:"objects"`
}

func (a scanAnswer) text() string {
	return a.freedAnswer.text() + sentence("Collection is off. Objects to scan: %d.", a.Objects)
}

type nextAnswer struct {
	Next *Object `json:"next"`
}

func (a nextAnswer) text() string {
	if a.Next == nil {
		return "null\n"
	}
	t := objectTable()
	t.Add(a.Next.cells()...)
	return t.String()
}

type requestAnswer struct {
	Taken bool   `json:"taken"`
	Type  string `json:"type"`
}

func (a requestAnswer) text() string {
	if a.Taken {
		return "Requested.\n"
	}
	return sentence("Skipped: the collector is %s.", a.Type)
}

type (
	addressAnswer struct {
		Address heap.Address `json:"address"`
	}
	sizeAnswer struct {
		Bytes object.Bytes `json:"bytes"`
	}
	typeAnswer struct {
		Type string `json:"type"`
	}
	generationsAnswer struct {
		Generations int `json:"generations"`
	}
	gcTimeAnswer struct {
		Time object.Nanos `json:"gc_total_ns"`
	}
	helpAnswer struct {
		Help string `json:"help"`
	}
	finalizeAnswer struct{ Tally }
	silence        struct{}
)

func (a addressAnswer) text() string     { return hex(a.Address) + "\n" }
func (a sizeAnswer) text() string        { return whole(a.Bytes) + "\n" }
func (a typeAnswer) text() string        { return a.Type + "\n" }
func (a generationsAnswer) text() string { return whole(a.Generations) + "\n" }
func (a gcTimeAnswer) text() string      { return a.Time.String() + "\n" }
func (a helpAnswer) text() string        { return a.Help }
func (silence) text() string             { return "" }

func (a finalizeAnswer) text() string {
	return sentence("It would finalize %s. The run is unchanged.", a.phrase())
}

// Help describes every command.
func Help() string { return describe(words()...) }

// describe lists commands, and explains the terms that they use.
func describe(list ...word) string {
	t := texttable.New("command", "")
	for _, w := range list {
		t.Add(w.usage(), w.help)
	}
	text := t.String()
	for _, term := range [][2]string{
		{"OBJECT", "is a birth number, a root's name or null; each .SLOT after it follows a reference."},
		{"PLACE", "is an event's number, a label, start or end."},
		{"FILTER", "is class=, site=, hint= or space= and a name (!= for any other); size or age (in events) as in size>=1KiB or age=10..99; live; floating; or limit=N."},
	} {
		if strings.Contains(text, term[0]) {
			text += "\n" + sentence("%s %s", term[0], term[1])
		}
	}
	return text
}
