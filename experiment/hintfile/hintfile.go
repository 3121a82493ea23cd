// Package hintfile reads and writes the files of hints that are laid over a workload.
package hintfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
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

// maxBytes is room for a rule for each of millions of sites.
const maxBytes = 1 << 30

// maxStreamBytes is for a pipe or a device, which may never end.
const maxStreamBytes = 64 << 20

// Read reads a file of hints, and names it by its path.
func Read(path string) (*File, error) {
	limit := int64(maxBytes)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		limit = maxStreamBytes
	}
	text, err := input.ReadText(path, limit)
	if err != nil {
		return nil, err
	}
	f := &File{Name: path}
	for skipped, piece := range pieces(text) {
		if len(piece) > longestPiece {
			return nil, input.Position{File: path, Line: skipped + 1}.Errorf("a file this long must start each rule on a line of its own, with a dash")
		}
		if err := f.parse(piece, skipped); err != nil {
			if placed, ok := errors.AsType[*input.Error](err); ok {
				placed.Line += skipped
			}
			return nil, err
		}
	}
	return f, nil
}

// longestPiece leaves room for one rule with the longest names that a trace can have.
const longestPiece = 8 * yamlfile.MaxBytes

var firstRule = lazy.Regexp(`(?m)^ *-[ \r\n]`)

// pieces cuts a file that is too long for the YAML parser into shorter ones,
// between rules. Each comes with what to add to its line numbers.
func pieces(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		next := append([]byte("\n"), firstRule().Find(text)...)
		head, skipped := "", 0
		for len(text) > yamlfile.MaxBytes && len(next) > 1 {
			end := bytes.Index(text[yamlfile.MaxBytes:], next)
			if end < 0 {
				break
			}
			end += yamlfile.MaxBytes + 1
			piece := append([]byte(head), text[:end]...)
			if !yield(skipped, piece) {
				return
			}
			text, head, skipped = text[end:], "hints:\n", skipped+bytes.Count(piece, []byte("\n"))-1
		}
		yield(skipped, append([]byte(head), text...))
	}
}

func (f *File) parse(text []byte, skipped int) error {
	root, err := format.Parse(f.Name, text)
	if err != nil {
		return err
	}
	for _, n := range root.Get("hints").Items() {
		r := Rule{Workload: n.Get("workload").Text(), Class: n.Get("class").Text(), Site: n.Get("site").Text(), Why: n.Get("why").Text(), At: n.Position}
		// The format has checked the names.
		r.Add, _ = object.ParseHints(n.Get("add").Texts()...)
		if r.Remove, _ = object.ParseHints(n.Get("remove").Texts()...); slices.Contains(n.Get("remove").Texts(), "all") {
			r.Remove = object.AllHints &^ r.Add
		}
		switch err := r.Add.Check(); {
		case err != nil:
			return n.Get("add").Wrap(err)
		case r.Add|r.Remove == 0:
			return n.Errorf("this rule does nothing: give it add or remove")
		case r.Add&r.Remove != 0:
			return n.Errorf("this rule both adds and removes %s", r.Add&r.Remove)
		}
		r.At.Line += skipped
		f.Rules = append(f.Rules, r)
	}
	return nil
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
