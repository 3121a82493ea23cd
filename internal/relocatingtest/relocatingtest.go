// Package relocatingtest has a program for the tests of collectors that move objects beside it.
package relocatingtest

import (
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

// program reads and replaces the entries of a table, which come to lie thinly among garbage.
const program = `
params: {think: 0s}
classes: {Table: {size: 80_000, slots: 10_000}, Entry: {size: 32, slots: 1}, Scrap: {size: 200}}
program:
  - new: {class: Table, into: table}
  - {repeat: 10_000, as: i, do: [{new: {class: Entry, into: "table[i]"}}]}
  - repeat: 60_000
    do:
      - new: {class: Entry, into: "table[random(10_000)]"}
      - new: {class: Scrap, into: scrap}
      - set: {read: "table[random(10_000)]"}
      - work: think
`

// Run replays the program with every check, in five times its live bytes. It thinks so long after each step. Options start with a colon.
func Run(t *testing.T, d *collectors.Definition, options, think string) *sim.Result {
	t.Helper()
	s, err := workload.Parse("table.yaml", []byte(program))
	if err != nil {
		t.Fatal(err)
	}
	tr, err := s.Build(t.Context(), 1, map[string]string{"think": think}, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	spec, err := collectors.Registry{d}.Parse(d.Name + options)
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: 2 * object.MiB, Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}
