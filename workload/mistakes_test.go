package workload

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
)

const preamble = `params: {frames: 3}
classes: {Node: {fields: [next]}, Leaf: {}}
collections: {pool: {capacity: 2}}
subs: {again: {do: {call: again}}, take: {args: {n: number}, do: {new: {class: Leaf, into: own}}}}
program:
  - new: {class: Node, into: a}
  - `

// mistakes holds steps for line 7, and what is said about them.
var mistakes = map[string]string{
	"nwe: {class: Node}":                                   `7: unknown step "nwe"`,
	"new: {class: Nod}":                                    `7: class: unknown class "Nod" \(did you mean "Node"`,
	"new: {class: Node, depth: 3}":                         `7: depth: it describes a shape`,
	"new: {class: Node, shape: tree, depth: 3}":            `7: shape: this tree needs 2 slots, and Node has 1`,
	"new: {class: Node, shape: list}":                      `7: shape: a list needs a length`,
	"new: {class: Node, size: 64M}":                        `7: size: "64M" is ambiguous`,
	"new: {class: Node, size: 4ms}":                        `7: size: expected a count or a size, found a time`,
	"new: {class: Node, size: -1}":                         `7: size: it must be 0 or more`,
	"new: {class: Node, slots: 1e9}":                       `7: slots: 1000000000 is over the limit`,
	"new: {class: Node, into: frames}":                     `7: into: "frames" is a parameter`,
	"new: {class: Node, site: two words}":                  `7: site: "two words" cannot be a name`,
	"new: {class: Node, hints: [immortal, tardy]}":         `7: hints: immortal contradicts tardy`,
	"new: {class: Node, into: own}":                        `4: into: the program assigns "own" too, on line 7`,
	"new: {class: Node, shape: list, length: 1e12}":        `7: length: .* is over the limit`,
	"new: {class: Node, slots: 2, shape: tree, depth: 27}": `7: depth: a tree of depth 27 has more objects`,
	"new: {class: Node, size: {exponential: {mean: 0}}}":   `7: mean: 0 is out of range`,
	"new: {class: Node, into: a[0]}":                       `7: .*put quotes around`,
	"work: 4":                                              `7: work: expected a time`,
	"work: 4 parsecs":                                      `7: work: "4 parsecs" is neither a size`,
	"work: 1ms + 1":                                        `7: work: expected a time`,
	"collect: 7 // 2":                                      `7: collect: .*floor`,
	"collect: 1 / (frames - 3)":                            `7: collect: .* divides by zero`,
	"collect: flor(2)":                                     `7: collect: unknown function "flor" \(did you mean "floor"`,
	"collect: a":                                           `7: collect: expected a number, found an object`,
	"collect: 1 +":                                         `7: collect: "1 \+" is not an expression`,
	"{repeat: frams, do: []}":                              `7: repeat: unknown name "frams" \(did you mean "frames"`,
	"{repeat: 1e18, do: []}":                               `7: repeat: .* is over the limit`,
	"{while: true, do: []}":                                `7: while: this looks endless`,
	"{for: i, to: 3, by: 0, do: []}":                       `7: by: it cannot be 0`,
	"set: {a.nxt: a}":                                      `7: a.nxt: unknown field "nxt" \(did you mean "next"`,
	"set: {a.next.next: a}":                                `7: .* a.next is null`,
	"set: {a.1: a}":                                        `7: .* the index 1 is out of range: an object of class Node has 1 slots`,
	"set: {pool.2: a}":                                     `7: .* the index 2 is out of range: pool has room for 2`,
	"set: {a: 3}":                                          `7: a: expected a variable or a field, found a number`,
	"set: {a: own}":                                        `7: a: "own" is local to the sub take`,
	"get: pool.next":                                       `7: get: an object of class pool\[\] has no field next`,
	"let: {frames: 1}":                                     `7: frames: it is a parameter`,
	"let: {my-name: 1}":                                    `7: .* cannot be a name`,
	"finalize: a.next":                                     `7: finalize: a.next is null`,
	"call: again":                                          `4: call: calls are nested deeper than the limit`,
	"call: agan":                                           `7: call: unknown sub "agan" \(did you mean "again"`,
	"call: a":                                              `7: call: a is an object of class Node, not a closure`,
	"call: take":                                           `7: call: take needs the argument "n"`,
	"{call: take, with: {n: a}}":                           `7: n: take declares it as number`,
	"{call: take, with: {n: 1, m: 2}}":                     `7: m: unknown argument of take "m"`,
	"{scope: s, pragmas: [delay, no-delay], do: []}":       `7: pragmas: no-delay contradicts delay`,
	"choose: []":                                           `7: choose: no weight is above 0`,
	"churn: {class: Leaf}":                                 `7: churn: give either total or count`,
	"churn: {class: Leaf, count: 9, mutation: 1}":          `7: mutation: an object of class Leaf has no spare slot`,
	"queue: {class: Leaf, into: a, capacity: 1}":           `7: into: a holds an object of class Node, not a queue`,
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for step, want := range mistakes {
		_, err := tryBuild(t, preamble+step)
		if _, ok := errors.AsType[*input.Error](err); !ok || !regexp.MustCompile("^s.yaml:"+want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", step, err, want)
		}
	}
}

func TestAliasesCannotMultiplyExpressionsWithoutLimit(t *testing.T) {
	source := "program:\n- &a0 {collect: 1" + strings.Repeat(" ", 1900) + "+ 1}\n"
	for i := range 10 {
		source += fmt.Sprintf("- &a%d {repeat: 1, do: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	if _, err := Parse("s.yaml", []byte(source)); err == nil || !strings.Contains(err.Error(), "expressions pass the limit") {
		t.Errorf("got %v", err)
	}
}

func TestBadParametersAreRefusedBeforeTheRun(t *testing.T) {
	s, err := Parse("s.yaml", []byte(preamble+"label: end"))
	if err != nil {
		t.Fatal(err)
	}
	for param, want := range map[[2]string]string{
		{"frame", "1"}: `did you mean "frames"`, {"frames", "4ms"}: "frames=4ms: expected a count", {"frames", "many"}: `frames=many: unknown name`,
	} {
		if err := s.Check(map[string]string{param[0]: param[1]}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", param, err, want)
		}
	}
}

func TestEndlessScenariosCanBeCancelled(t *testing.T) {
	for _, step := range []string{"{while: a, do: {new: {class: Leaf}}}", "{while: true, do: []}", "churn: {class: Leaf, total: 1PB + random(2)}"} {
		s, err := Parse("s.yaml", []byte(preamble+step))
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		if _, err := s.Build(ctx, 1, nil, trace.Options{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", step, err)
		}
		cancel()
	}
}

// FuzzScenario checks that any text gives a trace, or a mistake with a line.
func FuzzScenario(f *testing.F) {
	for _, name := range scenarios.Names() {
		source, _ := scenarios.Source(name)
		f.Add(string(source))
	}
	for step := range mistakes {
		f.Add(preamble + step)
	}
	for _, source := range attachments {
		f.Add(strings.ReplaceAll(source, "HINT", "keystone"))
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := Parse("s.yaml", []byte(source))
		if err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
			defer cancel()
			var tr *trace.Trace
			if tr, err = s.Build(ctx, 1, nil, trace.Options{}); err == nil {
				tr.Close()
			}
		}
		if err == nil || errors.Is(err, context.DeadlineExceeded) {
			return
		}
		if mistake, ok := errors.AsType[*input.Error](err); !ok || mistake.Line == 0 || errors.Is(err, trace.ErrUnreachable) {
			t.Error(err)
		}
	})
}
