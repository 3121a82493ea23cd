package sim_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func ExampleRun() {
	const text = `gcsim-trace 1
class Node size=32 slots=1
new 1 Node a
new 2 Node 1.0
set 1.0 null
collect`
	t, err := trace.ReadText(context.Background(), strings.NewReader(text), "example", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer t.Close()
	collector, _ := all.Collectors().Parse("copying")
	result, _ := sim.Run(context.Background(), t, sim.Config{Collector: collector, Heap: object.MiB})
	fmt.Println(result.Status, result.Metrics["copied_bytes"], result.Metrics["freed_bytes"])
	// Output: ok 32 32
}
