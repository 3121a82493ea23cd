package workload_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

func Example() {
	scenario, err := workload.Parse("trees.yaml", []byte(`
params: {depth: 4}
classes:
  Node: {size: 32B, slots: 2}
program:
  - new: {class: Node, shape: tree, depth: depth, into: tree, count: 10}
`))
	if err != nil {
		log.Fatal(err)
	}
	t, err := scenario.Build(context.Background(), scenario.Seed, map[string]string{"depth": "9"}, trace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer t.Close()
	fmt.Println(t.AllocatedObjects, "objects,", t.LiveBytesEnd, "live at the end")
	// Output: 10230 objects, 32.0 KiB live at the end
}
