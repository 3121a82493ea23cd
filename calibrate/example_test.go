package calibrate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
)

func Example() {
	ctx := context.Background()
	plan, err := calibrate.Read(ctx, "testdata/example/calibration.yaml", all.Collectors())
	if err != nil {
		log.Fatal(err)
	}
	defer plan.Close()
	result, err := calibrate.Calibrate(ctx, plan, calibrate.Options{})
	if err != nil {
		log.Panic(err)
	}
	// The one pause found nothing alive, so all that it shows is the fixed cost.
	fmt.Println(result.Profile.Costs[heap.Pauses].Nanos(), result.Costs[heap.MarkedObjects].Finding)
	// Output: 30000 unexercised
}
