package yamlfile

import (
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gcsim-project/gcsim/internal/lazy"
)

// A Form tells a schema how a scalar is written. The zero Form is any text.
//
// Its patterns match the whole text, in any letter case and with blanks around
// it. They keep to what RE2, ECMAScript and Python share: no flags, no
// look-around and no \p. Letters in a [class] are taken as they stand.
type Form struct {
	// Pattern, if set, is what the text must match.
	Pattern string
	// When, if set, confines Pattern to the text that matches it.
	When string
	// Except, if set, is what the text must not match.
	Except string
	// Words are offered by editors. Without a Pattern, the text is one of them.
	Words []string
	// Numbers, if set, are those that may stand unquoted in place of text.
	Numbers *Range
	// Bools allows true and false.
	Bools bool
}

// A Range is the numbers from Min to Max. Either may be infinite.
type Range struct {
	Min, Max float64
	Whole    bool
}

// AnyNumber returns the Range of all numbers.
func AnyNumber() *Range { return &Range{Min: math.Inf(-1), Max: math.Inf(1)} }

// Patterns for what package object parses. None has a sign.
const (
	DecimalPattern = `(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?`
	ZeroPattern    = `(?:0[0_]*\.?0*|\.0+)(?:e[+-]?[0-9]+)?`
	CountPattern   = `[0-9][0-9_]*(?:\.0*|(?:\.[0-9]*)?e\+?[0-9]+)?`
	SizePattern    = `(?:` + CountPattern + `\s*(?:b|bytes?)?|` + DecimalPattern + `\s*(?:k|m|g|t|p)i?b)`
	TimePattern    = `(?:` + ZeroPattern + `|` + DecimalPattern + `\s*(?:(?:n|u|µ|m)?s|min|h))`
	BoolPattern    = `(?:true|false|yes|no|on|off)`
)

func (f Form) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Types: []string{"string"}, Pattern: anyCase(f.Pattern)}
	if f.When != "" {
		s.If, s.Then, s.Pattern = matching(f.When), &jsonschema.Schema{Pattern: s.Pattern}, ""
	}
	if f.Except != "" {
		s.Not = matching(f.Except)
	}
	if f.Words != nil {
		offered := &jsonschema.Schema{}
		for _, w := range f.Words {
			offered.Enum = append(offered.Enum, w)
		}
		if f.Pattern == "" {
			s.Pattern = anyCase(oneOf(f.Words...))
		}
		s.AnyOf = []*jsonschema.Schema{offered, {Type: "string"}}
	}
	if r := f.Numbers; r != nil {
		s.Types = append(s.Types, map[bool]string{false: "number", true: "integer"}[r.Whole])
		if !math.IsInf(r.Min, 0) {
			s.Minimum = new(r.Min)
		}
		if !math.IsInf(r.Max, 0) {
			s.Maximum = new(r.Max)
		}
	}
	if f.Bools {
		s.Types = append(s.Types, "boolean")
	}
	return s
}

func matching(pattern string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Pattern: anyCase(pattern)}
}

// oneOf returns the pattern of some words.
func oneOf(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = regexp.QuoteMeta(w)
	}
	return strings.Join(quoted, "|")
}

// patternPart matches an escape, a class or a letter.
var patternPart = lazy.Regexp(`\\.|\[(?:\\.|[^\]])*\]|\pL`)

// anyCase anchors a pattern and spells out each letter's cases, as JSON Schema has no flag for that.
func anyCase(pattern string) string {
	if pattern == "" {
		return ""
	}
	return `^\s*(?:` + patternPart().ReplaceAllStringFunc(pattern, func(part string) string {
		if part[0] == '\\' || part[0] == '[' {
			return part
		}
		first := []rune(part)[0]
		for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
			if r <= unicode.MaxASCII || first > unicode.MaxASCII { // nobody types the Kelvin sign for k
				part += string(r)
			}
		}
		return "[" + part + "]"
	}) + `)\s*$`
}
