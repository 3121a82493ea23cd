package workload

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const censusHead = `params: {n: 1e6}
classes: {A: {size: 32, fields: [next, other]}}
variables: [a, changed]
subs:
  spin: {args: {k: number}, do: {repeat: k, do: {work: 1ns}}}
  split: {args: {d: number}, do: [{work: 1ns}, {if: d == 0, then: {return: }}, {call: split, with: {d: d - 1}}, {call: split, with: {d: d - 1}}]}
  shrink: {do: {let: {changed: 1}}}
program:
- new: {class: A, into: a}
- `

func TestAScenarioThatIsPlainlyTooLongIsRefusedAtOnce(t *testing.T) {
	for _, step := range []string{
		"{repeat: 5000, do: {repeat: 5000, do: {repeat: 5000, do: {set: {a.next: a}}}}}",
		"{repeat: n, as: i, do: {for: j, to: n, do: {get: a.next}}}",
		"{repeat: n, do: {new: {class: A, count: n}}}",
		"new: {class: A, shape: tree, depth: 20, count: n}",
		"{repeat: n, do: {queue: {class: A, into: q, capacity: 1, count: n}}}",
		"{repeat: n, do: {cache: {class: A, into: c, capacity: 1, keys: 1, count: n}}}",
		"churn: {class: A, total: 1PB}",
		"{repeat: n, do: {call: spin, with: {k: n}}}",
		"{call: split, with: {d: 50}}",
		"{scope: s, do: [{let: {m: n / 2}}, {repeat: m, do: {repeat: m, do: {label: l}}}]}",
		"{for: d, in: [1, 2, 3], do: {repeat: n, do: {repeat: 100 ^ d, do: {work: 0}}}}",
		"{repeat: n, do: {if: chance(0.5), then: {call: spin, with: {k: n}}, else: {new: {class: A, count: n}}}}",
		"{while: true, do: {new: {class: A}}}",
	} {
		s, err := Parse("s.yaml", []byte(censusHead+step))
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Check(nil); err == nil || !strings.HasPrefix(err.Error(), "s.yaml:10: ") || !strings.Contains(err.Error(), "limit of 10000000000") {
			t.Errorf("%s: got %v", step, err)
		} else if _, again := buildParsed(t, s); again == nil || again.Error() != err.Error() {
			t.Errorf("%s: the build says %v", step, again)
		}
	}
}

func TestAScenarioThatOnlyLooksTooLongRuns(t *testing.T) {
	const huge = "{repeat: 1e6, do: {repeat: 1e6, do: {work: 1ns}}}"
	for _, step := range []string{
		"{if: n < 5, then: " + huge + "}", "{if: a.next, then: " + huge + "}", "{repeat: 0, do: " + huge + "}", "{while: a.next, do: " + huge + "}",
		"{if: a, then: {return: }}\n- " + huge, "choose: [{weight: 1}, {weight: 0, do: " + huge + "}]",
		"{while: true, do: [{work: 1ns}, {if: chance(0.5), then: {return: }}]}",
		"let: {changed: n}\n- call: shrink\n- {repeat: changed, do: {repeat: changed, do: {work: 1ns}}}",
		"let: {m: 1e5}\n- {repeat: 1e6, do: [{repeat: m, do: {work: 1ns}}, {let: {m: 0}}]}",
		"{for: n, in: [2], do: {repeat: n, do: {repeat: n, do: {work: 1ns}}}}",
	} {
		if _, err := tryBuild(t, censusHead+step); err != nil {
			t.Errorf("%s: %v", step, err)
		}
	}
	build(t, censusHead+"{repeat: n, do: {call: spin, with: {k: n}}}", "n=3")
}

func TestTheCensusNeverCountsMoreThanARunMakes(t *testing.T) {
	rules := map[string][]string{
		"STEP": {
			"{work: 0}", "{get: a.next}", "{let: {VAR: NUM}}", "{let: {VAR: NUM}}", "{repeat: NUM, do: [STEP, STEP]}", "{repeat: NUM, as: VAR, do: [STEP]}",
			"{for: VAR, in: [NUM, NUM], do: [STEP, STEP]}", "{for: VAR, from: NUM, to: NUM, do: [STEP]}", "{if: NUM, then: [STEP], else: [STEP]}",
			"{if: NUM > 2, then: {return: }}", "{scope: s, do: [STEP]}", "{call: f, with: {x: NUM}}", "{call: g}",
			"{new: {class: A, shape: list, length: NUM, count: NUM}}", "{new: {class: A, shape: tree, depth: NUM, into: a.next}}",
			"{churn: {class: A, total: 99 * NUM, shape: ring, length: NUM}}", "{cache: {class: A, into: c, capacity: 1, keys: 2, count: NUM}}",
			"{queue: {class: A, into: q, capacity: 1, count: NUM}}", "{repeat: NUM, do: {work: 1ns}}", "{repeat: NUM, do: {work: 1ns}}",
		},
		"NUM": {"0", "1", "3", "VAR", "VAR", "(VAR + 1) % 4", "random(3)"}, "VAR": {"x", "y", "z"},
	}
	var counted, made float64
	for seed := range uint64(400) {
		source := expand(rand.New(rand.NewPCG(seed, 1)), rules, `
classes: {A: {fields: [next, other]}}
variables: [x, y, z]
subs:
  f: {args: {x: number}, do: [{repeat: NUM, do: {work: 1ns}}, {let: {x: NUM}}, {repeat: NUM, do: {work: 1ns}}]}
  g: {do: [{repeat: NUM, do: {work: 1ns}}, {let: {z: NUM}}]}
program: [{new: {class: A, into: a}}, {let: {x: 2, y: 3, z: 3}}, STEP, STEP, STEP, STEP, STEP]`)
		s, err := Parse("s.yaml", []byte(source))
		if err != nil {
			t.Fatalf("seed %d: %v%s", seed, err, source)
		}
		c, _ := compile(s.root, nil)
		least, _ := c.leastEvents()
		events := float64(build(t, source).Events)
		if counted, made = counted+least, made+events; least > events {
			t.Fatalf("seed %d: counted %v events, and the run makes %v%s", seed, least, events, source)
		}
	}
	if counted < made/10 {
		t.Errorf("the census found only %v of %v events", counted, made)
	}
}
