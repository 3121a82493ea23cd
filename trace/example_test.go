package trace_test

import (
	"fmt"
	"log"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A workload in Go: a pair of objects that refer to each other, replaced a thousand times.
func ExampleBuilder() {
	b := trace.NewBuilder(trace.Options{})
	defer b.Close()
	node := b.Site(b.Class(object.Class{Name: "Node", Size: 24, Slots: 1}), "pair")
	current := b.Root("current")
	for range 1000 {
		first := b.New(node, current)
		second := b.New(node, first.Slot(0))
		b.Set(second.Slot(0), first)
		b.Work(2 * object.Microsecond)
	}
	t, err := b.Finish()
	if err != nil {
		log.Print(err)
		return
	}
	defer t.Close()
	fmt.Println(t.Events, "events;", t.AllocatedBytes, "allocated;", t.LiveBytesMax, "live at most")
	// Output: 4000 events; 46.9 KiB allocated; 72 B live at most
}
