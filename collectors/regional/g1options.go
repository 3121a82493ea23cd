package regional

import (
	"cmp"
	"errors"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// G1 describes OpenJDK 17's G1, with -Xms and -Xmx both the heap.
func G1() *collectors.Definition {
	percent := func(name, value, help string, most float64, try ...string) collectors.Option {
		return collectors.Option{Name: name, Type: collectors.Whole, Default: value, Max: most, Live: true, Help: help, Try: try}
	}
	return &collectors.Definition{
		Name: "g1", About: "HotSpot's G1: evacuates regions in parallel within a pause goal, and marks concurrently", New: createG1,
		Options: []collectors.Option{
			{Name: "pause", Type: collectors.Time, Default: "200ms", Min: 1, Max: 1e12, Live: true, Try: []string{"2ms", "5ms", "10ms", "50ms", "200ms"},
				Help: "MaxGCPauseMillis: the pause goal"},
			{Name: "region", Type: collectors.Size, Min: 256,
				Help: "G1HeapRegionSize (default: 1/2048 of the heap, rounded up to a power of two from 1 to 32 MiB; less in a heap below 8 MiB)"},
			percent("min-young", "5", "G1NewSizePercent: the least percentage of the heap that is young", 100),
			percent("max-young", "60", "G1MaxNewSizePercent: the greatest", 100, "20", "40", "60", "80"),
			percent("reserve", "10", "G1ReservePercent: the percentage of the heap that young sizing leaves free", 50),
			percent("ihop", "45", "InitiatingHeapOccupancyPercent: the percentage that old regions may fill before marking starts", 100, "30", "45", "60"),
			{Name: "adaptive-ihop", Type: collectors.Switch, Default: "true", Live: true,
				Help: "G1UseAdaptiveIHOP: after three cycles, predict that threshold from their length and the rate of promotion"},
			percent("waste", "5", "G1HeapWastePercent: the percentage of the heap that mixed collections may leave as garbage", 100),
			{Name: "mixed-count", Type: collectors.Whole, Default: "8", Min: 1, Max: 1 << 20, Live: true,
				Help: "G1MixedGCCountTarget: the most mixed collections after one cycle"},
			{Name: "survivor-ratio", Type: collectors.Whole, Default: "8", Min: 1, Max: 1 << 20, Live: true,
				Help: "SurvivorRatio: the young regions over the survivor regions"},
			{Name: "tenure", Type: collectors.Whole, Default: "15", Max: maxAge, Live: true, Try: []string{"0", "1", "4", "15"},
				Help: "MaxTenuringThreshold: the greatest age in a survivor region"},
			{Name: "preventive", Type: collectors.Switch, Default: "true", Live: true,
				Help: "G1UsePreventiveGC: collect early if the survivors might not fit in the free regions"},
			{Name: "warm", Type: collectors.Switch, Default: "true", Live: true,
				Help: "start as a JVM that has been collecting for a while; false starts as a new one, whose first edens are small"},
		},
	}
}

func createG1(env *collectors.Env) (collectors.Collector, error) {
	if env.Options.Whole("min-young") > env.Options.Whole("max-young") {
		return nil, errors.New("min-young is above max-young")
	}
	c, err := newCollector(env, cmp.Or(env.Options.Size("region")&^7, max(g1RegionSize(env.Heap.Limit()), leastRegion(env.Heap))))
	if err != nil {
		return nil, err
	}
	own := hotspot.OwnIn(env)
	own.Claim(env.Heap)
	c.policy, c.ownObjects = newG1(c), own.Objects
	c.Retune()
	return c, nil
}

// g1RegionSize is HotSpot's, but for a heap that would have too few regions for all their roles.
func g1RegionSize(limit object.Bytes) object.Bytes {
	if limit < 8*object.MiB {
		return heap.Scaled(limit, 64, 8, object.MiB)
	}
	return heap.Scaled(2*(limit/2048)-1, 1, object.MiB, 32*object.MiB)
}
