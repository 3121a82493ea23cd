package yamlfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the format's JSON Schema. Like the reader, it takes keys and
// keywords in any letter case; editors offer them as they are declared.
func (f *Format) Schema() []byte {
	defs := definitions{}
	for name := range f.Types {
		defs[name] = nil // so that no key's definition takes the name
	}
	for _, name := range slices.Sorted(maps.Keys(f.Types)) {
		defs[name] = f.Types[name].schema(defs)
	}
	s := f.root().schema(defs)
	s.Schema, s.Title, s.Defs = "https://json-schema.org/draft/2020-12/schema", "gcsim "+f.Kind, defs
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		panic(err) // only a wrong declaration can do this
	}
	return append(text, '\n')
}

// definitions hold the schemas that are used twice or more, by name.
type definitions map[string]*jsonschema.Schema

// share returns a reference to the type's schema, which it defines unless an equal one is there.
func (d definitions) share(name string, t Type) string {
	s := t.schema(d)
	if s.Ref != "" {
		return s.Ref
	}
	for _, other := range slices.Sorted(maps.Keys(d)) {
		if reflect.DeepEqual(d[other], s) {
			return reference(other)
		}
	}
	for n, base := 2, name; ; n++ {
		if _, taken := d[name]; !taken {
			d[name] = s
			return reference(name)
		}
		name = fmt.Sprint(base, "-", n)
	}
}

func reference(name string) string { return "#/$defs/" + name }

func (r ref) schema(definitions) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: reference(string(r))}
}

func (s scalar) schema(definitions) *jsonschema.Schema {
	if s.read == nil {
		return &jsonschema.Schema{Type: "null"}
	}
	return s.form.schema()
}

func (l list) schema(d definitions) *jsonschema.Schema {
	item := d.share("item", l.of)
	many := &jsonschema.Schema{Types: []string{"array", "null"}, Items: &jsonschema.Schema{Ref: item}}
	if l.filled {
		many.Types, many.MinItems = []string{"array"}, new(1)
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{many, {Ref: item}}}
}

func (m dictionary) schema(d definitions) *jsonschema.Schema {
	s := &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: &jsonschema.Schema{Ref: d.share("entry", m.of)}}
	if m.keys != nil {
		s.PropertyNames = &jsonschema.Schema{Ref: d.share("key", m.keys)}
	}
	return s
}

func (r record) schema(d definitions) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{}, PropertyOrder: r.names(),
		PatternProperties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, k := range r.keys {
		value, spelling := d.share(strings.ToLower(k.Name), k.Type), anyCase(oneOf(k.Name))
		s.Properties[k.Name] = &jsonschema.Schema{Ref: value, Description: k.Help}
		s.PatternProperties[spelling] = &jsonschema.Schema{Ref: value}
		if k.Required {
			// Required knows one spelling. The other branch says that not all keys differ from the pattern.
			lacks := &jsonschema.Schema{PropertyNames: &jsonschema.Schema{Not: &jsonschema.Schema{Pattern: spelling}}}
			s.Types = []string{"object"}
			s.AllOf = append(s.AllOf, &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Required: []string{k.Name}}, {Not: lacks}}})
		}
	}
	return s
}

func (v variants) schema(d definitions) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, r := range v.records {
		s.AnyOf = append(s.AnyOf, r.schema(d))
	}
	return s
}

func (e either) schema(d definitions) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, t := range e {
		s.AnyOf = append(s.AnyOf, &jsonschema.Schema{Ref: d.share("choice", t)})
	}
	return s
}
