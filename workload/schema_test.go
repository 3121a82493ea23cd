package workload

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/yamlfile/schematest"
)

const (
	declarations = `format: §
seed: §
about: §
runtime: §
classes: {A: {finalization: §}}
params: {p: §}
params: {p: {Default: §, help: h}}
code-capacity: §
resources: {r: §}
resources: {r: {units: §}}
resources: {r: {units: 1, On-Empty: §}}
roles: {r: {hints: §}}
classes: {A: §}
classes: {A: {size: §}}
classes: {A: {slots: §}}
classes: {A: {fields: §}}
classes: {A: {HINTS: [§]}}
classes: {A: {finalizer: §}}
{resources: {r: 99999}, classes: {A: {holds: {r: §}}}}
variables: §
collections: {c: {capacity: §}}
collections: {c: {capacity: 1, hold: §}}
subs: {f: {do: [], args: {x: §}}}
subs: {f: {do: [], size: §}}
subs: {f: {do: [], code: §}}
subs: {f: {Do: §}}`
	statements = `§
New: {Class: §}
new: {class: A, into: §}
new: {class: A, count: §}
new: {class: A, size: §}
new: {class: A, slots: §}
new: {class: A, site: §}
new: {class: A, hints: §}
new: {class: A, shape: List, length: §}
new: {class: A, shape: tree, depth: 1, fanout: §}
new: {class: A, size: {Uniform: {min: 0, max: §}}}
new: {class: A, size: {lognormal: {median: §, sigma: 0}}}
set: {a: §}
get: §
drop: §
let: {n: §}
let: {n: {exponential: {mean: §}}}
let: {n: {zipf: {keys: §, skew: 1}}}
{Repeat: §, DO: []}
{repeat: 1, as: §, do: []}
{for: §, to: 1, do: []}
{for: i, in: §, do: []}
{if: §, then: []}
choose: §
choose: [{weight: 1}, {weight: §}]
{scope: §, do: []}
{scope: s, pragmas: §, do: []}
return: §
queue: {class: A, into: q, capacity: §}
cache: {class: A, into: q, capacity: 1, keys: 2, skew: §}
churn: {class: A, total: §}
churn: {class: A, count: 1, lifetime: §}
churn: {class: A, count: 1, drain: §}
work: §
work: {value: §}
work: {normal: {mean: §, sigma: 0}}
work: {pareto: {min: 1ms, alpha: §}, max: 1s}
work: {mix: [{weight: 1, exponential: {mean: §}}]}
work: {poisson: {mean: 1}}
label: §
collect: §
collect: {generation: §}
finalize: §
touch: §
visit: §
{visit: a, limit: §}
loads: §
pin: §
{work: 1ms, safepoints: §}
{collect: 2, keep-soft: §}
{threads: 2, as: §, do: []}
{arrivals: {count: 1, rate: §}, do: []}
{arrivals: {count: 1, rate: 1, spacing: §}, do: []}
{arrivals: {count: 1, gap: §}, do: []}
{arrivals: {count: 1, gap: 1ms, scope: §}, do: []}
{finalize: a, recursive: §}`
)

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	var templates []string
	for line := range strings.Lines(declarations) {
		line = strings.TrimSpace(line)
		if line[0] == '{' {
			line = line[1 : len(line)-1]
		}
		templates = append(templates, "{program: [], "+line+"}")
	}
	for line := range strings.Lines(statements) {
		templates = append(templates, "classes: {A: {slots: 9999}}\nprogram:\n- new: {class: A, into: a}\n- "+strings.TrimSpace(line))
	}
	values := append(schematest.Values(), "A", "a", "Tardy", "No-Delay", "Roots", "Deadlock", "JVM", "Queued", "Even", "TIME", "GCSIM-scenario/1", "gcsim-scenario/2", "{Work: 1ms}", "{weight: 1}")
	// What a name stands for depends on other keys.
	acrossFields := regexp.MustCompile(`unknown (name|class)|found an object|needs \d+ slots|"(gcsim|GCSIM|No-Delay).*is not an expression`)
	schematest.Agree(t, Schema(), func(text string) error { _, err := tryBuild(t, text); return err },
		func(err error) bool { return acrossFields.MatchString(err.Error()) }, templates, values)
}
