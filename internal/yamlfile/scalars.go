package yamlfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// The plain types. Each names the method of Node that returns its value.
var (
	// Text is any scalar: Text.
	Text = Written(anything)
	// Count is a whole number, 0 or more: Int.
	Count = quantity("a whole number", CountPattern, &Range{Max: math.MaxInt64, Whole: true}, object.ParseCount)
	// Size is a number of bytes: Bytes.
	Size = quantity("a size", SizePattern, &Range{Max: math.MaxInt64, Whole: true}, object.ParseBytes)
	// Time is a number and a unit of time: Nanos.
	Time = quantity("a time", TimePattern, &Range{}, object.ParseNanos)
	// Number is a finite real number: Float.
	Number Type = scalar{what: "a number", form: Form{Pattern: `[+-]?` + DecimalPattern, Numbers: AnyNumber()}, read: readNumber}
	// Bool is true or false, yes or no, on or off: Bool.
	Bool Type = scalar{what: "true or false", form: Form{Pattern: BoolPattern, Bools: true}, read: readBool}
	// Nothing is null, or a key without a value. It is for use in Either.
	Nothing Type = scalar{what: "null"}
)

var anything = Form{Numbers: AnyNumber(), Bools: true}

// Written is Text that its caller goes on to parse. The form tells the schema what that will accept.
func Written(form Form) Type {
	return scalar{what: "a value", form: form, read: func(*Node) error { return nil }}
}

// Checked is a scalar that check accepts. What is a phrase such as "a percentage".
// Without a form, the schema takes any scalar.
func Checked(what string, check func(text string) error, form ...Form) Type {
	return scalar{what: what, form: append(form, anything)[0], read: func(n *Node) error { return check(n.text) }}
}

// Enum is one of some words, in any letter case. What is a noun such as "hint".
func Enum(what string, words ...string) Type {
	return scalar{what: "one of " + strings.Join(words, ", "), form: Form{Words: words}, read: func(n *Node) error {
		i := slices.IndexFunc(words, func(w string) bool { return sameWord(n.text, w) })
		if i < 0 {
			return input.Unknown(what, n.text, words)
		}
		n.text = words[i]
		return nil
	}}
}

func quantity[T ~int64](what, pattern string, numbers *Range, parse func(string) (T, error)) Type {
	return scalar{what: what, form: Form{Pattern: `\+?` + pattern, Numbers: numbers}, read: func(n *Node) error {
		v, err := parse(n.text)
		n.whole = int64(v)
		return err
	}}
}

func readNumber(n *Node) (err error) {
	n.real, err = strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(n.text), "_", ""), 64)
	if err != nil || math.IsNaN(n.real) || math.IsInf(n.real, 0) {
		return fmt.Errorf("%.40q is not a number", n.text)
	}
	return nil
}

func readBool(n *Node) error {
	switch strings.ToLower(strings.TrimSpace(n.text)) {
	case "true", "yes", "on":
		n.whole = 1
	case "false", "no", "off":
	default:
		return fmt.Errorf("%.40q is neither true nor false", n.text)
	}
	return nil
}

type scalar struct {
	what string
	form Form
	read func(*Node) error // nil for Nothing
}

func (s scalar) expected() string { return s.what }

func (s scalar) takes(_ *Format, k Kind) bool {
	return k == Scalar && s.read != nil || k == Null && s.read == nil
}

func (s scalar) check(f *Format, n *Node) (*Node, error) {
	if !s.takes(f, n.Kind) {
		return nil, n.mismatch(s)
	}
	if n = n.with(n.Kind, nil); s.read == nil {
		return n, nil
	}
	return n, n.Wrap(s.read(n))
}
