package all_test

import (
	"testing"

	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func benchmarkReplay(b *testing.B, tr *trace.Trace) {
	for _, name := range realCollectors() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(b, tr, name, sim.Config{})
			}
			b.ReportMetric(float64(b.N)*float64(tr.Events)/b.Elapsed().Seconds()/1e6, "Mevents/s")
		})
	}
}

func BenchmarkTrees(b *testing.B) { benchmarkReplay(b, build(b, "bintrees", "depth=16")) }

func BenchmarkServer(b *testing.B) { benchmarkReplay(b, build(b, "server")) }

func BenchmarkTenMillionNodeLists(b *testing.B) {
	benchmarkReplay(b, build(b, `
classes: {Node: {size: 24, slots: 2}}
program:
  - new: {class: Node, shape: list, length: 10_000_000, into: a}
  - collect: 2
  - drop: a
  - collect: 2
  - new: {class: Node, into: a}
  - repeat: 10_000_000
    do: [{new: {class: Node, into: b}}, {set: {b.0: a, a.1: b, a: b}}]
  - collect: 2
  - drop: [a, b]
  - collect: 2
`))
}
