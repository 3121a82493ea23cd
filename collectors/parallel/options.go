package parallel

import (
	"errors"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "parallel", About: "HotSpot's Parallel: scavenges and compacts on several threads, and sizes its survivor spaces as it goes", New: create,
		Options: append(hotspot.Options(),
			collectors.Option{Name: "survivor-ratio", Type: collectors.Whole, Min: 1, Max: 1 << 20, Try: []string{"1", "2", "4", "8", "32"},
				Help: "SurvivorRatio: eden over one survivor space, at the start and at least (default: 6 at the start, and at least 1)"},
			collectors.Option{Name: "initial-tenure", Type: collectors.Whole, Min: 1, Max: hotspot.MaxAge,
				Help: "InitialTenuringThreshold: the age from which survivors are promoted at first (default: 7, or 1 if warm)"},
			collectors.Option{Name: "adaptive", Type: collectors.Switch, Default: "true", Try: []string{"true", "false"},
				Help: "UseAdaptiveSizePolicy: false fixes the sizes of the young spaces, and promotes at the age tenure"},
			collectors.Option{Name: "warm", Type: collectors.Switch, Default: "true",
				Help: "start as a JVM that has been collecting for a while; false starts as a new one, which resizes nothing for five scavenges"},
		),
	}
}

// configure returns the young generation and its sizing policy, as they start.
func configure(o collectors.Options, limit object.Bytes) (youngLayout, sizePolicy, error) {
	layout, err := hotspot.NewLayout(o, limit, 512*object.KiB)
	if err != nil {
		return youngLayout{}, sizePolicy{}, err
	}
	// A survivor space is one of so many parts of the young generation: InitialSurvivorRatio and MinSurvivorRatio.
	initial, least := 8, 3
	if o.Given("survivor-ratio") {
		initial = o.Whole("survivor-ratio") + 2
		least = initial
	}
	p := newSizePolicy(layout, layout.Part(initial), layout.Part(least), o.Whole("tenure"))
	switch {
	case !o.Switch("adaptive") && o.Given("initial-tenure"):
		return youngLayout{}, p, errors.New("initial-tenure needs adaptive=true")
	case !o.Switch("adaptive"):
		p.fix()
	case o.Switch("warm"):
		p.warmUp()
	}
	if o.Given("initial-tenure") {
		p.threshold = min(o.Whole("initial-tenure"), p.maxThreshold)
	}
	return newYoungLayout(layout, p.survivor), p, nil
}
