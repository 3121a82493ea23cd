package all_test

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
)

func TestEveryCollectorConforms(t *testing.T) {
	registry := all.Collectors()
	for _, text := range append(registry.Names(), all.Variants...) {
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
