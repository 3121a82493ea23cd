package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gcsim-project/gcsim/input"
)

// A Type says what a value may be.
type Type interface {
	expected() string
	takes(*Format, Kind) bool
	check(*Format, *Node) (*Node, error)
	schema(definitions) *jsonschema.Schema
}

// A Key declares one key of a Record.
type Key struct {
	Name     string
	Type     Type
	Help     string
	Required bool
}

// List is a list of one type. A lone value is a list of one, and nothing a list of none.
func List(of Type) Type { return list{of: of} }

// Several is a List that its caller refuses if it is empty. The schema says so too.
func Several(of Type) Type { return list{of: of, filled: true} }

type list struct {
	of     Type
	filled bool
}

func (l list) expected() string             { return l.of.expected() + ", or a list of them" }
func (l list) takes(f *Format, k Kind) bool { return k == Sequence || k == Null || l.of.takes(f, k) }

func (l list) check(f *Format, n *Node) (*Node, error) {
	switch {
	case !l.takes(f, n.Kind):
		return nil, n.mismatch(l)
	case n.Kind == Scalar || n.Kind == Mapping:
		n = n.with(Sequence, []*Node{n})
	}
	return checkAll(f, n.with(Sequence, n.children), l.of)
}

func checkAll(f *Format, n *Node, t Type) (_ *Node, err error) {
	n.children = slices.Clone(n.children)
	for i, c := range n.children {
		if n.children[i], err = t.check(f, c); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// mappingType is what the types that are written as mappings share.
type mappingType struct{}

func (mappingType) expected() string             { return "a mapping (key: value)" }
func (mappingType) takes(_ *Format, k Kind) bool { return k == Mapping || k == Null }

// Map is a mapping whose keys the user chooses. They keep their letter case.
func Map(of Type) Type { return dictionary{of: of} }

// MapFrom is a Map whose caller checks its keys. The schema holds them to the scalar type keys.
func MapFrom(keys, of Type) Type { return dictionary{keys: keys, of: of} }

type dictionary struct {
	mappingType
	keys, of Type
}

func (d dictionary) check(f *Format, n *Node) (*Node, error) {
	if !d.takes(f, n.Kind) {
		return nil, n.mismatch(d)
	}
	return checkAll(f, n.with(Mapping, n.children), d.of)
}

// Record is a mapping with declared keys, which may be typed in any letter case.
func Record(keys ...Key) Type { return record{keys: keys} }

type record struct {
	mappingType
	keys []Key
}

func (r record) names() []string {
	var names []string
	for _, k := range r.keys {
		names = append(names, k.Name)
	}
	return names
}

func (r record) find(name string) int {
	return slices.IndexFunc(r.keys, func(k Key) bool { return sameWord(name, k.Name) })
}

func (r record) check(f *Format, n *Node) (*Node, error) {
	if !r.takes(f, n.Kind) {
		return nil, n.mismatch(r)
	}
	// Keys go first: a stray comma shows as an unknown key, after a value that it cut short.
	if i := slices.IndexFunc(n.children, func(c *Node) bool { return r.find(c.Key) < 0 }); i >= 0 {
		return nil, unknownKey(n.children[i], "key", r.names())
	}
	out := n.with(Mapping, nil)
	for _, c := range n.children {
		i := r.find(c.Key)
		if first := out.Get(r.keys[i].Name); first != nil {
			return nil, repeatedKey(c.Position, c.Key, first.Line)
		}
		field := *c
		field.Key = r.keys[i].Name
		checked, err := r.keys[i].Type.check(f, &field)
		if err != nil {
			return nil, err
		}
		out.children = append(out.children, checked)
	}
	for _, k := range r.keys {
		if k.Required && out.Get(k.Name) == nil {
			return nil, n.Wrap(fmt.Errorf("the key %q is missing", k.Name))
		}
	}
	return out, nil
}

func unknownKey(n *Node, what string, known []string) error {
	advice := ""
	if n.Kind == Null && strings.ContainsAny(n.Key, ")0123456789") {
		advice = "; inside { }, put quotes around a value that holds a comma"
	}
	return n.Errorf("%w%s", input.Unknown(what, n.Key, known), advice)
}

// Variants is one of several records, each named by its first key, as the steps
// of a program are. What is a noun such as "step".
func Variants(what string, records ...[]Key) Type {
	v := variants{what: what}
	for _, keys := range records {
		keys = slices.Clone(keys)
		keys[0].Required = true
		v.records, v.tags.keys = append(v.records, record{keys: keys}), append(v.tags.keys, keys[0])
	}
	return v
}

type variants struct {
	what    string
	records []record
	tags    record
}

func (v variants) expected() string           { return "a " + v.what + " (key: value)" }
func (variants) takes(_ *Format, k Kind) bool { return k == Mapping }

func (v variants) check(f *Format, n *Node) (*Node, error) {
	if n.Kind != Mapping || len(n.children) == 0 {
		return nil, n.mismatch(v)
	}
	at := slices.IndexFunc(n.children, func(c *Node) bool { return v.tags.find(c.Key) >= 0 })
	if at < 0 {
		return nil, unknownKey(n.children[0], v.what, v.tags.names())
	}
	tag := n.children[at]
	chosen, rest := v.records[v.tags.find(tag.Key)], slices.Concat(n.children[:at], n.children[at+1:])
	for _, c := range rest {
		if chosen.find(c.Key) < 0 && v.tags.find(c.Key) >= 0 {
			return nil, c.Errorf("%q and %q are two of a kind, and one %s has room for one; in a list, start each with a dash", tag.Key, c.Key, v.what)
		}
	}
	return chosen.check(f, n.with(Mapping, append([]*Node{tag}, rest...)))
}

// Either is the first of the types that takes the value's Kind.
func Either(types ...Type) Type { return either(types) }

type either []Type

func (e either) expected() string {
	var each []string
	for _, t := range e {
		each = append(each, t.expected())
	}
	return strings.Join(slices.Compact(each), " or ")
}

func (e either) takes(f *Format, k Kind) bool {
	return slices.ContainsFunc(e, func(t Type) bool { return t.takes(f, k) })
}

func (e either) check(f *Format, n *Node) (*Node, error) {
	for _, t := range e {
		if t.takes(f, n.Kind) {
			return t.check(f, n)
		}
	}
	return nil, n.mismatch(e)
}

// Ref is the type of that name in Format.Types. It lets a type contain itself.
// The name is a noun such as "step".
func Ref(name string) Type { return ref(name) }

type ref string

func (r ref) expected() string                        { return "a " + strings.ReplaceAll(string(r), "-", " ") }
func (r ref) takes(f *Format, k Kind) bool            { return f.Types[string(r)].takes(f, k) }
func (r ref) check(f *Format, n *Node) (*Node, error) { return f.Types[string(r)].check(f, n) }
