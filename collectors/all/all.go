// Package all lists the stock collectors. The baseline ideal is sim.Ideal, as it reads death records.
package all

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/concurrent"
	"github.com/gcsim-project/gcsim/collectors/copying"
	"github.com/gcsim-project/gcsim/collectors/generational"
	"github.com/gcsim-project/gcsim/collectors/immix"
	"github.com/gcsim-project/gcsim/collectors/markcompact"
	"github.com/gcsim-project/gcsim/collectors/marksweep"
	"github.com/gcsim-project/gcsim/collectors/nogc"
	"github.com/gcsim-project/gcsim/collectors/refcount"
	"github.com/gcsim-project/gcsim/collectors/regional"
)

// Classic names the four collectors that a run compares by default.
var Classic = []string{"marksweep", "copying", "generational", "refcount"}

// Collectors lists the stock collectors.
func Collectors() collectors.Registry {
	return collectors.Registry{
		marksweep.Definition(), copying.Definition(), generational.Definition(), refcount.Definition(),
		markcompact.Definition(), immix.Definition(), concurrent.Definition(), regional.Definition(),
		nogc.Definition(),
	}
}
