package collectors

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// A Type says how an option's value is written.
type Type string

// The types of options.
const (
	Size   Type = "size"
	Time   Type = "time"
	Whole  Type = "whole number"
	Number Type = "number"
	Switch Type = "true or false"
	Choice Type = "choice"
)

// An Option is declared once. Parsing, help, docs and tuning all come from it.
type Option struct {
	Name string
	Type Type
	// Default is empty where the collector works it out, as Help then says.
	Default  string
	Help     string
	Choices  []string // of a Choice
	Min, Max float64  // in bytes or nanoseconds where those apply; a Max of 0 is no limit
	// Off lets a Whole be written "off", which reads as Max.
	Off bool
	// Live says that a request may change the option during a run.
	Live bool
	// Try lists values worth searching. A Size may be a share of the heap: "1/8".
	Try []string
}

type value struct {
	of     Type
	text   string
	whole  int64
	number float64
	given  bool
}

func (o *Option) parse(text string) (v value, err error) {
	v.of, v.text = o.Type, strings.ToLower(strings.TrimSpace(text))
	switch o.Type {
	case Size:
		v.whole, err = whole(object.ParseBytes(text))
	case Time:
		v.whole, err = whole(object.ParseNanos(text))
	case Whole:
		if o.Off && v.text == "off" {
			v.whole = int64(o.Max)
			return v, nil
		}
		v.whole, err = object.ParseCount(text)
	case Number:
		if v.number, err = strconv.ParseFloat(v.text, 64); err != nil || math.IsNaN(v.number) || math.IsInf(v.number, 0) {
			err = fmt.Errorf("%q is not a number", text)
		}
	case Switch:
		if v.text != "true" && v.text != "false" {
			err = fmt.Errorf("%q is neither true nor false", text)
		}
		return v, err
	case Choice:
		if !slices.Contains(o.Choices, v.text) {
			err = input.Unknown("value", text, o.Choices)
		}
		return v, err
	}
	switch n := v.number + float64(v.whole); {
	case err != nil:
	case n < o.Min:
		err = fmt.Errorf("%s is below the least, %s", text, o.bound(o.Min))
	case o.Max != 0 && n > o.Max:
		err = fmt.Errorf("%s is above the most, %s", text, o.bound(o.Max))
	}
	return v, err
}

func whole[T ~int64](n T, err error) (int64, error) { return int64(n), err }

func (o *Option) bound(n float64) string {
	switch o.Type {
	case Size:
		return object.Bytes(n).String()
	case Time:
		return object.Nanos(n).String()
	default:
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
}

// Options holds the checked values of a collector's options. An option with no default reads
// as zero until it is given. Reading one that is not declared, or as another Type, fails the run.
type Options struct{ values map[string]value }

func defaults(declared []Option) (Options, error) {
	o := Options{map[string]value{}}
	for _, d := range declared {
		if o.values[d.Name] = (value{of: d.Type}); d.Default == "" {
			continue
		}
		v, err := d.parse(d.Default)
		if err != nil {
			return o, fmt.Errorf("the default of option %s: %w", d.Name, err)
		}
		o.values[d.Name] = v
	}
	return o, nil
}

// with returns a copy of o in which each "key=value" setting holds.
func (o Options) with(declared []Option, settings []string) (Options, error) {
	next := Options{maps.Clone(o.values)}
	var seen []string
	for _, setting := range settings {
		key, text, ok := strings.Cut(setting, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		i := slices.IndexFunc(declared, func(d Option) bool { return d.Name == key })
		switch {
		case i < 0:
			return o, input.Unknown("option", key, optionNames(declared))
		case !ok:
			return o, fmt.Errorf("option %s needs a value: write %s=VALUE", key, key)
		case slices.Contains(seen, key):
			return o, fmt.Errorf("option %s is given twice", key)
		}
		v, err := declared[i].parse(text)
		if err != nil {
			return o, fmt.Errorf("option %s: %w", key, err)
		}
		v.given = true
		next.values[key] = v
		seen = append(seen, key)
	}
	return next, nil
}

func optionNames(declared []Option) []string {
	names := make([]string, len(declared))
	for i, d := range declared {
		names[i] = d.Name
	}
	return names
}

// get returns an option of a type, or of any if that is empty.
func (o Options) get(name string, as Type) value {
	v, ok := o.values[name]
	if !ok {
		panic(heap.Faultf("its code reads an %s", input.Unknown("option", name, slices.Sorted(maps.Keys(o.values)))))
	}
	if as != "" && v.of != as {
		panic(heap.Faultf("its code reads the option %s as a %s, but declares it as a %s", name, as, v.of))
	}
	return v
}

// Given reports whether the user set the option.
func (o Options) Given(name string) bool { return o.get(name, "").given }

// Size returns an option of type Size.
func (o Options) Size(name string) object.Bytes { return object.Bytes(o.get(name, Size).whole) }

// Time returns an option of type Time.
func (o Options) Time(name string) object.Nanos { return object.Nanos(o.get(name, Time).whole) }

// Whole returns an option of type Whole.
func (o Options) Whole(name string) int { return int(o.get(name, Whole).whole) }

// Number returns an option of type Number.
func (o Options) Number(name string) float64 { return o.get(name, Number).number }

// Switch returns an option of type Switch.
func (o Options) Switch(name string) bool { return o.get(name, Switch).text == "true" }

// Choice returns an option of type Choice.
func (o Options) Choice(name string) string { return o.get(name, Choice).text }
