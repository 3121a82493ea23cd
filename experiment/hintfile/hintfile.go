// Package hintfile reads and writes the files of hints that are laid over a workload.
package hintfile

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A File is a list of rules. Where several match, later ones win.
type File struct {
	Name  string // what results call it
	Rules []Rule
}

// A Rule changes the hints of the objects that match all of its Workload, Class
// and Site. An empty one matches anything.
type Rule struct {
	Workload, Class, Site string
	Add, Remove           object.Hints
	// Why is for the reader. Neither it nor At has any effect.
	Why string         `json:"-"`
	At  input.Position `json:"-"`
}

var format = yamlfile.Format{Kind: "hints", Version: 1, Keys: []yamlfile.Key{
	{Name: "hints", Required: true, Help: "The rules. Where several match, later ones win.", Type: yamlfile.List(yamlfile.Record(
		yamlfile.Key{Name: "class", Type: yamlfile.Text, Help: "Only objects of this class."},
		yamlfile.Key{Name: "site", Type: yamlfile.Text, Help: "Only objects allocated at this site."},
		yamlfile.Key{Name: "workload", Type: yamlfile.Text, Help: "Only in the workload of this name."},
		yamlfile.Key{Name: "add", Type: yamlfile.List(yamlfile.Enum("hint", object.HintNames()...)), Help: "Hints that the objects are born with."},
		yamlfile.Key{Name: "remove", Type: yamlfile.List(yamlfile.Enum("hint", append(object.HintNames(), "all")...)), Help: "Hints that the objects lose."},
		yamlfile.Key{Name: "why", Type: yamlfile.Text, Help: "A note for the reader."},
	))},
}}

// Schema returns the JSON Schema of a file of hints.
func Schema() []byte { return format.Schema() }

// Read reads a file of hints, and names it by its path.
func Read(path string) (*File, error) {
	root, err := format.Read(path)
	if err != nil {
		return nil, err
	}
	f := &File{Name: path}
	for _, n := range root.Get("hints").Items() {
		r := Rule{Workload: n.Get("workload").Text(), Class: n.Get("class").Text(), Site: n.Get("site").Text(), Why: n.Get("why").Text(), At: n.Position}
		// The format has checked the names.
		r.Add, _ = object.ParseHints(n.Get("add").Texts()...)
		if r.Remove, _ = object.ParseHints(n.Get("remove").Texts()...); slices.Contains(n.Get("remove").Texts(), "all") {
			r.Remove = object.AllHints &^ r.Add
		}
		switch err := r.Add.Check(); {
		case err != nil:
			return nil, n.Get("add").Wrap(err)
		case r.Add|r.Remove == 0:
			return nil, n.Errorf("this rule does nothing: give it add or remove")
		case r.Add&r.Remove != 0:
			return nil, n.Errorf("this rule both adds and removes %s", r.Add&r.Remove)
		}
		f.Rules = append(f.Rules, r)
	}
	return f, nil
}

// Write writes the rules so that Read gives them back.
func (f *File) Write(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "format: %s\nhints:\n", format.Tag())
	for _, r := range f.Rules {
		indent := "  - "
		field := func(key, layout, value string) {
			if value != "" {
				fmt.Fprintf(&b, "%s%s: "+layout+"\n", indent, key, value)
				indent = "    "
			}
		}
		field("workload", "%q", r.Workload)
		field("class", "%q", r.Class)
		field("site", "%q", r.Site)
		field("add", "[%s]", strings.Join(r.Add.Names(), ", "))
		field("remove", "[%s]", strings.Join(r.Remove.Names(), ", "))
		field("why", "%q", r.Why)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// For returns the rules that bear on the workload of this name. A nil File has none.
func (f *File) For(workload string) Rules {
	var rules Rules
	if f != nil {
		for _, r := range f.Rules {
			if r.Workload == "" || r.Workload == workload {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

// Rules are the rules for one workload.
type Rules []Rule

func (r Rule) matches(class, site string) bool {
	return (r.Class == "" || r.Class == class) && (r.Site == "" || r.Site == site)
}

// Change returns the hints that objects of this class, from this site, gain and lose.
func (rules Rules) Change(class, site string) (add, remove object.Hints) {
	for _, r := range rules {
		if r.matches(class, site) {
			if r.Add&(object.Timely|object.Tardy) != 0 {
				r.Remove |= object.Immortal // which would otherwise beat them
			}
			add, remove = add&^r.Remove|r.Add, remove&^r.Add|r.Remove
		}
	}
	return add, remove
}

// Check refuses a rule that matches nothing in the workload's finished trace.
func (rules Rules) Check(workload string, t *trace.Tables) error {
	var classes, sites []string
	type pair struct{ class, site string }
	known := map[pair]bool{{}: true}
	for _, c := range t.Classes {
		classes, known[pair{class: c.Name}] = append(classes, c.Name), true
	}
	for _, s := range t.Sites {
		if !known[pair{site: s.Name}] {
			sites = append(sites, s.Name)
		}
		known[pair{site: s.Name}], known[pair{classes[s.Class], s.Name}] = true, true
	}
	for _, r := range rules {
		var err error
		switch {
		case known[pair{r.Class, r.Site}]:
			continue
		case !known[pair{class: r.Class}]:
			err = input.Unknown("class", r.Class, classes)
		case !known[pair{site: r.Site}]:
			err = input.Unknown("site", r.Site, sites)
		default:
			err = fmt.Errorf("site %q allocates no %s", r.Site, r.Class)
		}
		return r.At.Errorf("this rule matches nothing in %s: %w", workload, err)
	}
	return nil
}
