package sim

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// The most that a profile may ask, so that simulated time does not overflow.
const (
	maxUnitCost  = object.Millisecond
	maxPauseCost = object.Second
	maxCache     = 2 * object.GiB
)

// A NamedCost is one entry of a Profile.
type NamedCost struct {
	Name, Help string
	*Cost
}

// Entries lists the profile's costs by their keys in a file: "event", "access", then each kind of work.
func (p *Profile) Entries() []NamedCost {
	entries := []NamedCost{
		{"event", "events, which cost the program this much under any collector", &p.Event},
		{"access", "loads from objects and stores into them, on top of that", &p.Access},
	}
	for w, info := range machine.Counters() {
		entries = append(entries, NamedCost{info.Name, info.Help, &p.Costs[w]})
	}
	return entries
}

// Nanos returns the cost in nanoseconds.
func (c Cost) Nanos() float64 { return float64(c.Time) / 1000 }

// Basis returns "measured" or "assumed".
func (c Cost) Basis() string {
	if c.Measured {
		return "measured"
	}
	return "assumed"
}

func profileFormat() *yamlfile.Format {
	time := yamlfile.Checked("a time", func(text string) error { _, err := parsePicos(text); return err }, yamlfile.Form{
		Pattern: `\+?(?:` + yamlfile.TimePattern + `|` + yamlfile.DecimalPattern + `\s*ps)`, Numbers: &yamlfile.Range{},
	})
	var costs []yamlfile.Key
	for _, e := range new(Profile).Entries() {
		costs = append(costs, yamlfile.Key{Name: e.Name, Type: yamlfile.Ref("cost"), Help: "The time for each of: " + e.Help + "."})
	}
	return &yamlfile.Format{
		Kind: "costs", Version: 1,
		Keys: []yamlfile.Key{
			{Name: "pause_threshold", Type: yamlfile.Time, Help: "Inline work within one event is a pause beyond this."},
			{Name: "caches", Help: "The sizes of the caches, as far as one program can use them.", Type: yamlfile.Record(
				yamlfile.Key{Name: "l1", Type: yamlfile.Size, Help: "The first level's data cache."},
				yamlfile.Key{Name: "l2", Type: yamlfile.Size, Help: "The second level."},
				yamlfile.Key{Name: "l3", Type: yamlfile.Size, Help: "The third level."},
			)},
			{Name: "costs", Type: yamlfile.Record(costs...), Help: "The costs that differ from the default profile's."},
		},
		Types: map[string]yamlfile.Type{"cost": yamlfile.Either(time, yamlfile.Record(
			yamlfile.Key{Name: "time", Type: time, Required: true, Help: "The time for one unit, such as 0.24ns."},
			yamlfile.Key{Name: "basis", Type: yamlfile.Enum("basis", "measured", "assumed"), Help: "Assumed, unless it says measured."},
			yamlfile.Key{Name: "source", Type: yamlfile.Text, Help: "Where the figure is from."},
		))},
	}
}

// ProfileSchema returns the JSON Schema of a cost profile's file.
func ProfileSchema() []byte { return profileFormat().Schema() }

// ReadProfile reads a cost profile, and names it by its path. What the file
// leaves out is as in the default profile.
func ReadProfile(path string) (*Profile, error) {
	text, err := input.ReadText(path, yamlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return ParseProfile(path, text)
}

// ParseProfile is ReadProfile for text in UTF-8.
func ParseProfile(name string, text []byte) (*Profile, error) {
	return parseProfile(*DefaultProfile(), name, text)
}

func parseProfile(base Profile, name string, text []byte) (*Profile, error) {
	root, err := profileFormat().Parse(name, text)
	if err != nil {
		return nil, err
	}
	if len(root.Items()) == 0 {
		return nil, root.Errorf("the cost profile is empty")
	}
	p := &base
	p.Name = name
	for _, n := range root.Get("caches").Items() {
		if n.Bytes() < object.KiB || n.Bytes() > maxCache {
			return nil, n.Errorf("%s: a cache has from 1 KiB to %s", n.Key, maxCache)
		}
		*map[string]*int64{"l1": &p.Caches.L1, "l2": &p.Caches.L2, "l3": &p.Caches.L3}[n.Key] = int64(n.Bytes())
	}
	if c := p.Caches; c.L1 > c.L2 || c.L2 > c.L3 {
		return nil, root.Get("caches").Errorf("caches: each level is at least as large as the one before, and these are %s, %s and %s", object.Bytes(c.L1), object.Bytes(c.L2), object.Bytes(c.L3))
	}
	if n := root.Get("pause_threshold"); n != nil {
		if p.PauseThreshold = n.Nanos(); p.PauseThreshold > 1000*object.Second {
			return nil, n.Errorf("pause_threshold: the most is 1000 s")
		}
	}
	entries := p.Entries()
	for _, n := range root.Get("costs").Items() {
		time := n
		if n.Kind == yamlfile.Mapping {
			time = n.Get("time")
		}
		i := slices.IndexFunc(entries, func(e NamedCost) bool { return e.Name == n.Key })
		cost, limit := entries[i].Cost, maxUnitCost
		if cost == &p.Costs[heap.Pauses] {
			limit = maxPauseCost
		}
		picos, _ := parsePicos(time.Text()) // the format has checked it
		if picos > 1000*float64(limit) {
			return nil, n.Errorf("%s: the most is %s", n.Key, limit)
		}
		*cost = Cost{machine.Picos(picos), n.Get("basis").Text() == "measured", n.Get("source").Text()}
	}
	return p, nil
}

// parsePicos reads a time that may be finer than object.ParseNanos can hold.
func parsePicos(text string) (float64, error) {
	text = strings.TrimSpace(text)
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	amount, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(number), "_", ""), 64)
	if unit := text[len(number):]; err == nil && amount != 0 && !strings.EqualFold(unit, "ps") {
		var nanos object.Nanos
		nanos, err = object.ParseNanos("1" + unit)
		amount *= 1000 * float64(nanos)
	}
	switch {
	case err != nil || amount < 0:
		return 0, fmt.Errorf("%.40q is not a time (write a number and a unit: 240ps, 0.24ns, 50us)", text)
	case amount > 0 && amount < 0.5:
		return 0, fmt.Errorf("%q is too fine: costs are counted in whole picoseconds", text)
	}
	return math.Round(amount), nil
}

// Write writes the whole profile so that ReadProfile gives it back.
func (p *Profile) Write(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "format: %s\npause_threshold: %s\ncaches: {l1: %s, l2: %s, l3: %s}\ncosts:\n", profileFormat().Tag(), p.PauseThreshold.Exact(),
		object.Bytes(p.Caches.L1).Exact(), object.Bytes(p.Caches.L2).Exact(), object.Bytes(p.Caches.L3).Exact())
	for _, e := range p.Entries() {
		fmt.Fprintf(&b, "  # %s\n  %s: {time: %sns, basis: %s", e.Help, e.Name, strconv.FormatFloat(e.Nanos(), 'f', -1, 64), e.Basis())
		if e.Source != "" {
			fmt.Fprintf(&b, ", source: %q", e.Source)
		}
		b.WriteString("}\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
