package generational

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/object"
)

// alwaysCompactEvery is MarkSweepAlwaysCompactCount: one full collection in so many leaves no dead wood.
const alwaysCompactEvery = 4

// Serial describes OpenJDK 17's Serial collector: the serial policy, sized by the JVM's flags.
func Serial() *collectors.Definition {
	return &collectors.Definition{
		Name: "serial", About: "HotSpot's Serial: copies young objects, and compacts the whole heap, on one thread", New: createSerial,
		Options: append(hotspot.Options(),
			collectors.Option{Name: "survivor-ratio", Type: collectors.Whole, Default: "8", Min: 1, Max: 1 << 20, Try: []string{"1", "2", "4", "8", "32"},
				Help: "SurvivorRatio: eden over one survivor space"},
			collectors.Option{Name: "target-survivor", Type: collectors.Whole, Default: "50", Max: 100,
				Help: "TargetSurvivorRatio: the percentage of a survivor space above which the tenuring threshold falls"},
			collectors.Option{Name: "dead-ratio", Type: collectors.Whole, Default: "5", Max: 100,
				Help: "MarkSweepDeadRatio: the percentage of the old generation that three full collections in four may leave dead"},
		),
	}
}

func createSerial(env *collectors.Env) (collectors.Collector, error) {
	o := env.Options
	layout, err := hotspot.NewLayout(o, env.Heap.Limit(), 64*object.KiB)
	if err != nil {
		return nil, err
	}
	survivor := layout.Part(o.Whole("survivor-ratio") + 2)
	return build(env, settings{
		generations: 2, nursery: layout.Young - 2*survivor, survivor: survivor, tenure: o.Whole("tenure"), target: o.Whole("target-survivor"),
		deadRatio: o.Whole("dead-ratio"), cards: true, card: serial.card, old: serial.old, policy: &serial,
		own: hotspot.OwnIn(env),
	}), nil
}
