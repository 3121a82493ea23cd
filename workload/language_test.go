package workload

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gcsim-project/gcsim/trace"
)

func TestExpressions(t *testing.T) {
	for source, want := range map[string]float64{
		"1 + 2 * 3": 7, "7 / 2": 3, "2 ^ n": 8, "2 ** 4": 16, "-1 % 5": 4, "0.29 * 100": 29, "010": 10, "0x10": 16,
		"1_000": 1000, "1e6": 1e6, "64MB": 64e6, "1.5 kib": 1536, "n*1KiB+1B": 3073, "2ms / 2µs": 1000, "t / 1US": 2000,
		"min(n, 2) + MAX(n, 4)": 6, "ceil(n / 2)": 2, "log2(1024)": 10, "n > 2 ? 5 : 6": 5, "n < 2 ? 1 / 0 : 6": 6,
		"n == 3 and not (n != 3)": 1, "0 OR False": 0, "double": 6, "rnd()": 908834774, "größe": 5,
		"len(a)": 3, "a.0 == null": 1, "a.1 == a": 1, "a[1].(n - 2).next != null ? 1 : 2": 2, "a and a.1.1": 1,
	} {
		tr := build(t, fmt.Sprintf(`
params: {n: 3, t: 2ms, double: 2 * n, größe: 5}
classes: {A: {slots: 3, fields: next}}
program: [{new: {class: A, into: a}}, {set: {a.1: a}}, {collect: %q}]`, source))
		if got := amounts(t, tr, trace.OpCollect); got[0] != want {
			t.Errorf("%s is %v, want %v", source, got[0], want)
		}
	}
}

func TestControlFlow(t *testing.T) {
	for program, want := range map[string][]float64{
		"{repeat: 3, as: i, do: {collect: i}}":                                     {0, 1, 2},
		"{for: i, from: 6, to: 1, by: -2, do: {collect: i}}":                       {6, 4, 2},
		"{for: i, from: 2, to: 1, do: {collect: i}}":                               nil,
		"{for: i, in: [5, 3], do: {for: i, to: i - 3, do: {collect: i}}}":          {0, 1, 2, 0},
		"[{let: {n: 1}}, {while: n < 9, do: [{collect: n}, {let: {n: 3 * n}}]}]":   {1, 3},
		"{if: 0, then: {collect: 1}, else: {collect: 2}}":                          {2},
		"{choose: [{weight: 0, do: {collect: 1}}, {weight: 2, do: {collect: 2}}]}": {2},
		"[{collect: }, {scope: s, do: {repeat: 9, do: {return: }}}, {collect: 2}]": {1},
		"{repeat: 2, as: i, do: [{call: count, with: {k: 2}}, {collect: 10 + i}]}": {0, 1, 2, 10, 0, 1, 2, 11},
	} {
		tr := build(t, `
subs:
  count:
    args: {k: number}
    do: [{if: k > 0, then: {call: count, with: {k: k - 1}}}, {collect: k}]
program: `+program)
		if got := amounts(t, tr, trace.OpCollect); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", program, got, want)
		}
	}
}

func TestLocalsDieWhenTheirSubReturns(t *testing.T) {
	tr := build(t, `
classes: {Node: {size: 10, fields: [left, right]}, Waste: {size: 1000}}
subs:
  grow:
    args: {depth: number, parent: object}
    do:
      - new: {class: Waste, into: waste}
      - new: {class: Node, into: node}
      - {if: depth == 0, then: [{set: {node.left: parent}}, {return: node}]}
      - {call: grow, with: {depth: depth - 1, parent: node}, into: node.left}
      - {call: grow, with: {depth: depth - 1, parent: node}, into: node.right}
      - return: node
program:
  - {call: grow, with: {depth: 3, parent: null}, into: tree}
  - {call: grow, with: {depth: 1, parent: tree}}`)
	if tr.LiveBytesEnd != 150 || tr.LiveBytesMax != 4150 {
		t.Errorf("live bytes are %d at the end and %d at most, want 150 and 4150", tr.LiveBytesEnd, tr.LiveBytesMax)
	}
}

func TestClosureKeepsWhatItCapturesUntilItIsDropped(t *testing.T) {
	source := `
params: {forget: false}
classes: {Buffer: {size: 1000, slots: 7}}
subs:
  report: {captures: [buffer], size: 24, args: {more: number}, do: {collect: len(buffer) + more}}
  make: {do: [{new: {class: Buffer, into: buffer}}, {closure: {sub: report, into: c}}, {return: c}]}
program:
  - {call: make, into: callback}
  - {call: callback, with: {more: 2}}
  - {if: forget, then: {drop: callback}}`
	kept, dropped := build(t, source), build(t, source, "forget=true")
	if got := amounts(t, kept, trace.OpCollect); kept.LiveBytesEnd != 1024 || dropped.LiveBytesEnd != 0 || got[0] != 9 {
		t.Errorf("live bytes are %d and %d, and the closure saw %v", kept.LiveBytesEnd, dropped.LiveBytesEnd, got)
	}
}

func TestDistributionsHaveTheirMeans(t *testing.T) {
	for source, want := range map[string]float64{
		"{uniform: {min: 1ms, max: 3ms}}":                           2e6,
		"{exponential: {mean: 1ms}}":                                1e6,
		"{exponential: {mean: 1ms}, max: 1ms}":                      1e6 * (1 - 1/math.E),
		"{normal: {mean: 0, sigma: 1ms}}":                           1e6 / math.Sqrt(2*math.Pi),
		"{lognormal: {median: 1ms, sigma: 0.5}}":                    1e6 * math.Exp(0.125),
		"{pareto: {min: 1ms, alpha: 4}}":                            4e6 / 3,
		"{weibull: {scale: 1ms, shape: 2}}":                         1e6 * math.Gamma(1.5),
		"{mix: [{weight: 3, value: 1ms}, {weight: 1, value: 9ms}]}": 3e6,
		"{poisson: {mean: 4}}":                                      4,
		"{zipf: {keys: 3, skew: 1}}":                                (1./2 + 2./3) / (1 + 1./2 + 1./3),
		"random(5)":                                                 2, "chance(0.3)": 0.3, "random() * 1ms": 5e5,
	} {
		scale := "1ns"
		if want > 100 {
			scale = "1"
		}
		tr := build(t, "program: {repeat: 20000, do: [{let: {x: "+source+"}}, {work: x * "+scale+"}]}")
		near(t, "the mean of "+source, stat.Mean(amounts(t, tr, trace.OpWork), nil), want, 0.03)
	}
}
