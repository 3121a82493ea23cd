package workload

import (
	"testing"

	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
)

func BenchmarkBuild(b *testing.B) {
	for _, name := range scenarios.Names() {
		b.Run(name, func(b *testing.B) {
			s, err := Stock(name)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			var events int64
			for b.Loop() {
				t, err := s.Build(b.Context(), s.Seed, nil, trace.Options{})
				if err != nil {
					b.Fatal(err)
				}
				events += t.Events
				t.Close()
			}
			b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
		})
	}
}
