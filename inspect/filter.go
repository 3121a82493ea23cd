package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
)

var (
	filterKeys = []string{"class", "site", "hint", "size", "age", "space", "live", "floating"}
	filterForm = lazy.Regexp(`^(\pL+)(<=|>=|!=|=|<|>)(.*)$`)
)

// Filter returns the test that an object passes if it meets every term, such
// as class=Node, size>=1KiB, age=100..200, hint!=tardy or floating.
func (in *Inspector) Filter(terms ...string) (func(Object) bool, error) {
	tests := make([]func(Object) bool, len(terms))
	for i, term := range terms {
		var err error
		if tests[i], err = in.term(term); err != nil {
			return nil, err
		}
	}
	return func(o Object) bool {
		return !slices.ContainsFunc(tests, func(test func(Object) bool) bool { return !test(o) })
	}, nil
}

func (in *Inspector) term(term string) (func(Object) bool, error) {
	parts := filterForm().FindStringSubmatch(term)
	switch word := lower(term); {
	case word == "live" || word == "floating":
		parts = []string{term, word, "=", "true"}
	case parts == nil && slices.Contains(filterKeys, word):
		return nil, fmt.Errorf("the filter %s needs a value, with no blanks: write %[1]s=VALUE", word)
	case parts == nil:
		parts = []string{term, "class", "=", term}
	}
	key, op, value := lower(parts[1]), parts[2], parts[3]
	var test func(Object) bool
	var err error
	switch {
	case !slices.Contains(filterKeys, key):
		err = input.Unknown("filter", key, filterKeys)
	case key == "size":
		test, err = within(op, value, object.ParseBytes, func(o Object) object.Bytes { return o.Size })
	case key == "age":
		test, err = within(op, value, object.ParseCount, func(o Object) int64 { return o.Age })
	case op != "=" && op != "!=":
		err = fmt.Errorf("%s: %s takes = or !=", term, key)
	default:
		test, err = in.equals(key, value)
	}
	if op == "!=" {
		return func(o Object) bool { return !test(o) }, err
	}
	return test, err
}

func (in *Inspector) equals(key, value string) (test func(Object) bool, err error) {
	var known []string
	switch key {
	case "class":
		for _, c := range in.trace.Classes {
			known = append(known, c.Name)
		}
		test = func(o Object) bool { return o.Class == value }
	case "site":
		for _, s := range in.trace.Sites {
			known = append(known, s.Name)
		}
		test = func(o Object) bool { return o.Site == value }
	case "space":
		for _, s := range in.Room().Spaces {
			known = append(known, s.Name)
		}
		value = lower(value)
		test = func(o Object) bool { return o.Space == value }
	case "hint":
		known, value = append(object.HintNames(), "none"), lower(value)
		test = func(o Object) bool { return slices.Contains(o.Hints, value) || value == "none" && len(o.Hints) == 0 }
	default:
		known, value = []string{"true", "false"}, lower(value)
		live := (key == "live") == (value == "true")
		key, test = "value of "+key, func(o Object) bool { return o.Live == live }
	}
	if !slices.Contains(known, value) {
		return nil, input.Unknown(key, value, known)
	}
	return test, nil
}

// within reads a comparison, or a range LOW..HIGH that includes both ends and may lack either.
func within[T ~int64](op, value string, parse func(string) (T, error), figure func(Object) T) (func(Object) bool, error) {
	from, to, isRange := strings.Cut(value, "..")
	switch {
	case isRange && op != "=" && op != "!=":
		return nil, fmt.Errorf("the range %s goes after = or !=", value)
	case !isRange:
		to = from
	}
	bounds := [2]T{0, math.MaxInt64}
	for i, text := range []string{from, to} {
		if text != "" || !isRange {
			var err error
			if bounds[i], err = parse(text); err != nil {
				return nil, err
			}
		}
	}
	low, high := bounds[0], bounds[1]
	if low > high {
		return nil, fmt.Errorf("the range %s goes backwards", value)
	}
	return func(o Object) bool {
		switch n := figure(o); op {
		case "<":
			return n < low
		case "<=":
			return n <= low
		case ">":
			return n > low
		case ">=":
			return n >= low
		default:
			return low <= n && n <= high
		}
	}, nil
}

// lower folds a keyword, as those may be typed in any letter case.
func lower(word string) string { return strings.ToLower(word) }
