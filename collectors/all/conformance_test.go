package all_test

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
)

// variants adds the options that select other code to each collector's defaults.
var variants = []string{
	"marksweep:sweep=eager", "marksweep:allocator=first-fit", "copying:threads=4", "markcompact:threads=3:header=8",
	"generational:preset=factor", "generational:preset=factor:generations=4", "generational:preset=serial",
	"generational:old=marksweep:barrier=remset", "generational:generations=3:old=marksweep", "generational:generations=1",
	"generational:old=semispace:tenure=1", "refcount:counting=deferred", "immix:sticky=true", "concurrent:background=0",
	"regional:pause=200us:occupancy=0.05",
}

func TestEveryCollectorConforms(t *testing.T) {
	registry := all.Collectors()
	for _, text := range append(registry.Names(), variants...) {
		spec, err := registry.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if !spec.Definition.Baseline {
			t.Run(text, func(t *testing.T) {
				t.Parallel()
				collectortest.Run(t, spec.Definition, strings.Split(text, ":")[1:]...)
			})
		}
	}
}
