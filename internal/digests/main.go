// Digests prints a digest of the whole result of every collector variant, on
// seeded random programs and on the stock scenarios. A change that is meant to
// move no result leaves its output the same.
//
//	go run ./internal/digests [SCENARIO...] > before.txt
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
	"github.com/gcsim-project/gcsim/workload"
)

func main() {
	ctx, names := context.Background(), os.Args[1:]
	if len(names) == 0 {
		names = scenarios.Names()
	}
	for seed := range uint64(100) {
		random, f := rand.New(rand.NewPCG(seed, 0)), tracetest.Everything()
		f.Events, f.Finalizes = 1500, seed%4 == 0
		f.Hints &= object.Hints(random.Uint32())
		f.Pragmas &= object.Pragma(random.Uint32() & random.Uint32())
		t := must(trace.ReadText(ctx, strings.NewReader(tracetest.Generate(seed, f).Text()), "random", trace.Options{}))
		digest(ctx, fmt.Sprint("seed ", seed), t, 2*t.LiveBytesMax+8*object.KiB, seed%2 == 0)
	}
	for _, name := range names {
		s := must(workload.Stock(name))
		t := must(s.Build(ctx, s.Seed, nil, trace.Options{}))
		digest(ctx, name, t, 7*t.LiveBytesMax/2, false)
	}
}

func digest(ctx context.Context, name string, t *trace.Trace, heap object.Bytes, histories bool) {
	defer t.Close()
	registry := append(all.Collectors(), sim.Ideal())
	for _, collector := range append(registry.Names(), all.Variants...) {
		hash := sha256.New()
		c := sim.Config{Collector: must(registry.Parse(collector)), Heap: heap, HeapMap: true, Cores: 4}
		if histories {
			c.Objects = func(h sim.History) { fmt.Fprintln(hash, h) }
		}
		r, err := sim.Run(ctx, t, c)
		fmt.Fprintln(hash, string(must(json.Marshal(r))), err)
		fmt.Printf("%s %s %x\n", name, collector, hash.Sum(nil)[:8])
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
