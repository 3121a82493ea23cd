package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
)

// garCoSimTrace returns a trace in GarCoSim's format: mostly reads, as its generator's are.
func garCoSimTrace(objects int) []byte {
	const live = 500
	var text []byte
	random := rand.New(rand.NewPCG(1, 0))
	for id := 1; id <= objects; id++ {
		text = fmt.Appendf(text, "a T1 O%d S%d N2 C%d\n+ T1 O%[1]d\n", id, 24+random.IntN(80), random.IntN(100))
		other := id - random.IntN(min(id, live))
		text = fmt.Appendf(text, "w T1 P%d #0 O%d F16 S8 V0\n", other, id)
		text = append(text, strings.Repeat(fmt.Sprintf("r T1 O%d F16 S8 V0\n", other), 4)...)
		if id >= live {
			text = fmt.Appendf(text, "- T1 O%d\n", id-live+1)
		}
	}
	return text
}

// BenchmarkTypicalUse is the mix that default.pgo, the profile that guides the compiler, is made from:
//
//	go test -trimpath -pgo off -run - -bench TypicalUse -benchtime 8x -cpuprofile default.pgo -o /dev/null
func BenchmarkTypicalUse(b *testing.B) {
	b.Chdir(b.TempDir())
	if err := os.WriteFile("peer.trace", garCoSimTrace(500_000), 0o666); err != nil {
		b.Fatal(err)
	}
	const every = " --no-report -j 1 -c marksweep,copying,generational,refcount,markcompact,immix,concurrent,regional"
	for b.Loop() {
		for _, line := range []string{
			"trace bintrees --set depth=16 -o trees.gct", "run trees.gct" + every, "run trees.gct --no-report -j 1 --heap 3x,5x",
			"run gcbench server cycles queue table --set gcbench.depth=13 --set items=500000 --set updates=200000" + every,
			"trace twins/trees --set depth=15 -o trees.gct", "trace twins/requests --set requests=40000 -o trees.gct",
			"trace server --set requests=20000 -o trees.gct", "trace twins/queue -o trees.gct", "trace twins/table --set updates=400000 -o trees.gct", "trace twins/rewire --set rounds=200000 -o trees.gct",
			"trace document --set edits=150000 -o trees.gct", "trace handles --set files=60000 -o trees.gct", "trace philosophers --set meals=30000 -o trees.gct",
			"trace immortal --set jobs=100000 -o trees.gct", "trace pantheon --set days=100000 -o trees.gct", "trace decay --set total=512MiB -o trees.gct",
			"trace keystone -o trees.gct", "trace config -o trees.gct", "trace cycles -o trees.gct",
			"run peer.trace --no-report -c marksweep", "trace peer.trace -o peer.gct", "trace gcbench -o trees.gct",
		} {
			if status := cli.Run(b.Context(), strings.Fields(line), nil, io.Discard, os.Stderr); status != 0 {
				b.Fatalf("gcsim %s: exit status %d", line, status)
			}
		}
	}
}
