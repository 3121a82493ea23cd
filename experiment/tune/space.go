package tune

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A space is all that may be tried.
type space struct {
	families []family
	heaps    []object.Bytes // ascending
	// beyond continues heaps past the limit on them, where the nearest miss may lie.
	beyond []object.Bytes
	// steady estimates the largest heap that the program fills often enough to show a steady state.
	steady object.Bytes
}

// largestWithin returns the index of the largest heap of at most this size, or else 0.
func (s *space) largestWithin(size object.Bytes) int {
	i, _ := slices.BinarySearch(s.heaps, size+1)
	return max(i-1, 0)
}

// A family is one collector, with the options that the user left open.
type family struct {
	base  collectors.Spec
	knobs []knob
}

// A knob is an option and its values. The first value is "", for its default.
type knob struct {
	option collectors.Option
	values []string
}

// A point picks a family, a heap, and a value for each knob, all by index.
type point struct {
	family, heap int
	values       []int
}

func (p point) withValue(knob, value int) point {
	p.values = slices.Clone(p.values)
	p.values[knob] = value
	return p
}

func newFamily(base collectors.Spec) family {
	f := family{base: base}
	// An author who says what to try of some options has left the others out on
	// purpose. Those of all collectors, such as threads, describe the machine.
	own := base.Definition.Options
	guess := !slices.ContainsFunc(own, func(o collectors.Option) bool { return o.Try != nil })
	for i, o := range base.Definition.AllOptions() {
		values := o.Try
		if guess && i < len(own) {
			values = guessValues(o, base.Options)
		}
		values = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == o.Default })
		if len(values) > 0 && !base.Options.Given(o.Name) {
			f.knobs = append(f.knobs, knob{o, append([]string{""}, values...)})
		}
	}
	return f
}

// guessValues serves an option that lists nothing to try. A value out of the
// option's range does no harm: it is refused without a run.
func guessValues(o collectors.Option, defaults collectors.Options) []string {
	switch {
	case o.Type == collectors.Choice:
		return o.Choices
	case o.Type == collectors.Switch:
		return []string{"false", "true"}
	case o.Type == collectors.Size && o.Default == "":
		return []string{"1/32", "1/16", "1/8", "1/4"}
	}
	var values []string
	for _, by := range []float64{0.25, 0.5, 2, 4} {
		// Sizes, times and whole numbers are all held as whole numbers.
		n := int64(float64(defaults.Size(o.Name)) * by)
		switch number := defaults.Number(o.Name) * by; {
		case number != 0:
			values = append(values, strconv.FormatFloat(number, 'f', -1, 64))
		case n == 0:
		case o.Type == collectors.Size:
			values = append(values, object.Bytes(n).Exact())
		case o.Type == collectors.Time:
			values = append(values, object.Nanos(n).Exact())
		default:
			values = append(values, strconv.FormatInt(n, 10))
		}
	}
	return slices.Compact(values)
}

// spec writes a point as a user would type it, and reads that.
func (s *space) spec(p point) (collectors.Spec, error) {
	f := s.families[p.family]
	text := f.base.Text
	for i, k := range f.knobs {
		value := k.values[p.values[i]]
		if share, ok := new(big.Rat).SetString(value); ok && k.option.Type == collectors.Size && strings.Contains(value, "/") {
			of, _ := share.Float64()
			value = experiment.RoundBytes(object.Bytes(of * float64(s.heaps[p.heap]))).Exact()
		}
		if value != "" {
			text += ":" + k.option.Name + "=" + value
		}
	}
	return collectors.Registry{f.base.Definition}.Parse(text)
}

// points yields the whole space.
func (s *space) points(yield func(point) bool) {
	for i, f := range s.families {
		for h := range s.heaps {
			for p, carry := (point{i, h, make([]int, len(f.knobs))}), false; !carry; {
				if !yield(p) {
					return
				}
				carry = true
				for k := 0; carry && k < len(f.knobs); k++ {
					p = p.withValue(k, (p.values[k]+1)%len(f.knobs[k].values))
					carry = p.values[k] == 0
				}
			}
		}
	}
}

// Where the user gives no heaps, they run from just over the live bytes to a
// roomy multiple, or to the limit on heap_bytes.
const (
	tightMultiple, roomyMultiple = 1.02, 8
	// The ratio from one size to the next is finer when the size is the answer.
	coarseStep, fineStep = 1.15, 1.02
)

// heapSizes gives the same bytes to every trace, so multiples are of the largest.
func heapSizes(asked []experiment.Heap, goal Goal, live, byDefault object.Bytes) ([]object.Bytes, error) {
	var least, most object.Bytes = 1, heap.MaxLimit
	limited := false
	for _, l := range goal.Limits {
		if b := object.Bytes(l.Value.Int()); l.Metric.Name == heapBytes && l.AtLeast {
			least = max(least, b)
		} else if l.Metric.Name == heapBytes {
			most, limited = min(most, b), true
		}
	}
	if most < least {
		return nil, fmt.Errorf("no heap meets the limits on %s", heapBytes)
	}
	if len(asked) == 0 {
		step, high := coarseStep, most
		if !limited {
			high = min(max(experiment.RoundBytes(min(live, most/roomyMultiple)*roomyMultiple), byDefault, least), most)
		}
		if goal.Metric.Name == heapBytes {
			step = fineStep
		}
		low := min(max(experiment.RoundBytes(object.Bytes(float64(live)*tightMultiple)), least), high)
		steps := 2 + int(math.Log(float64(high)/float64(low))/math.Log(step))
		asked = experiment.HeapRange(experiment.Heap{Bytes: low}, experiment.Heap{Bytes: high}, steps)
	}
	var sizes []object.Bytes
	for _, h := range asked {
		size, err := byDefault, error(nil)
		if !h.IsDefault() {
			size, err = h.Size(live)
		}
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, size)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

// heapsBeyond lists roomy sizes above the largest so far.
func heapsBeyond(largest, live, byDefault object.Bytes) ([]object.Bytes, error) {
	sizes, err := heapSizes(nil, Goal{}, live, byDefault)
	return slices.DeleteFunc(sizes, func(size object.Bytes) bool { return size <= largest }), err
}

// metrics lists all that a goal names.
func (g Goal) metrics() []sim.Metric {
	all := []sim.Metric{g.Metric}
	for _, l := range g.Limits {
		all = append(all, l.Metric)
	}
	return all
}
