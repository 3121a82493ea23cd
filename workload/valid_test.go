package workload

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/trace"
)

// productions is a grammar of programs that get far: few of them touch null.
var productions = map[string][]string{
	"STEP": {
		"{new: {class: CLASS, into: PLACE SHAPE}}", "{new: {class: CLASS SHAPE}}", "{new: {class: CLASS, into: VAR}}",
		"{if: VAR, then: [STEP, STEP]}", "{set: {PLACE: PLACE}}", "{set: {PLACE: PLACE}}", "{drop: pick(VAR)}", "{drop: pool}",
		"{repeat: 3, do: [STEP, STEP]}", "{scope: s, pragmas: [HINT], do: [STEP]}", "{hint: {VAR: [HINT]}}",
		"{call: f, with: {x: PLACE}, into: PLACE}", "[CLOSE, {call: k, into: PLACE}]",
		"[{finalize: VAR, recursive: BOOL}, {new: {class: A, into: a}}, {new: {class: A, into: b}}]",
		"{threads: 3, do: [{work: 5us}, {repeat: 20, do: {new: {class: A, into: pick(pool), shape: tree, depth: 2}}}, {drop: pool}]}",
		"{arrivals: {count: 4, rate: 1e6, threads: 2}, do: [STEP, {work: 3us}]}", "{visit: PLACE}", "{new: {class: W, into: PLACE}}",
		"{churn: {class: CLASS, count: 9, lifetime: 200, mutation: 1, hold: heap SHAPE}}",
		"{queue: {class: CLASS, into: q, capacity: 2, count: 2 SHAPE}}", "{cache: {class: CLASS, into: c, capacity: 2, keys: 5, count: 3}}",
	},
	"CLOSE": {"{closure: {sub: g, into: k}}"},
	"SHAPE": {"", ", shape: tree, depth: 2", ", shape: tree, depth: 1, build: down", ", shape: ring, length: 3", ", shape: graph, length: 4"},
	"PLACE": {"VAR.0", "VAR.1", "pick(VAR)", "pick(pool)", `"walk(VAR, 3)"`, "spare"},
	"CLASS": {"A", "A", "B"}, "VAR": {"a", "b"}, "BOOL": {"true", "false"},
	"HINT": {"timely", "tardy", "immortal", "keystone"},
}

var nonterminal = regexp.MustCompile(`[A-Z]{3,}`)

func expand(random *rand.Rand, productions map[string][]string, text string) string {
	return nonterminal.ReplaceAllStringFunc(text, func(name string) string {
		choice := productions[name][random.IntN(len(productions[name]))]
		if strings.HasPrefix(choice, "[") {
			choice = "{repeat: 1, do: " + choice + "}"
		}
		return expand(random, productions, choice)
	})
}

func TestRandomProgramsNeverUseADeadObject(t *testing.T) {
	const programs = 200
	finished := 0
	for seed := range uint64(programs) {
		source := expand(rand.New(rand.NewPCG(seed, 0)), productions, `
classes: {A: {slots: 3}, B: {slots: 3, members: HINT}, W: {slots: 3, soft: 0, ephemeron: {1: 2}}}
variables: {a: , b: , q: , c: , k: , spare: {hints: HINT}}
collections: {pool: {capacity: 3}}
subs:
  f: {args: {x: object}, do: [{set: {PLACE: null}}, {new: {class: A, into: y}}, {set: {y.0: x}}, {return: y}]}
  g: {captures: [spare], do: [{drop: k}, {return: spare}]}
program: [{new: {class: A, into: a}}, {new: {class: B, into: b}}, CLOSE, {repeat: 5, do: [STEP, STEP, STEP, STEP]}]`)
		tr, err := tryBuild(t, source)
		if err == nil {
			// Reading its text back checks every use again, from the outside.
			var again *trace.Trace
			if again, err = trace.ReadText(t.Context(), strings.NewReader(asText(t, tr)), "text", trace.Options{}); err == nil {
				finished++
				again.Close()
				continue
			}
		}
		if mistake, ok := errors.AsType[*input.Error](err); !ok || mistake.File != "s.yaml" || errors.Is(err, trace.ErrUnreachable) {
			t.Fatalf("seed %d: %v%s", seed, err, source)
		}
	}
	if finished < programs*9/10 {
		t.Errorf("only %d of %d programs ran to their end", finished, programs)
	}
}
