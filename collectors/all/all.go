// Package all lists the stock collectors. The baseline ideal is sim.Ideal, as it reads death records.
package all

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/concurrent"
	"github.com/gcsim-project/gcsim/collectors/copying"
	"github.com/gcsim-project/gcsim/collectors/generational"
	"github.com/gcsim-project/gcsim/collectors/immix"
	"github.com/gcsim-project/gcsim/collectors/lxr"
	"github.com/gcsim-project/gcsim/collectors/markcompact"
	"github.com/gcsim-project/gcsim/collectors/marksweep"
	"github.com/gcsim-project/gcsim/collectors/nogc"
	"github.com/gcsim-project/gcsim/collectors/parallel"
	"github.com/gcsim-project/gcsim/collectors/refcount"
	"github.com/gcsim-project/gcsim/collectors/regional"
	"github.com/gcsim-project/gcsim/collectors/shenandoah"
	"github.com/gcsim-project/gcsim/collectors/zgc"
)

// Classic names the four collectors that a run compares by default.
var Classic = []string{"marksweep", "copying", "generational", "refcount"}

// Variants lists the options that select other code than a collector's defaults do. Tests run them all.
var Variants = []string{
	"marksweep:sweep=eager", "marksweep:allocator=first-fit", "copying:threads=4", "markcompact:threads=3:header=8",
	"generational:preset=factor", "generational:preset=factor:generations=4", "generational:preset=serial",
	"generational:old=marksweep:barrier=remset", "generational:generations=3:old=marksweep", "generational:generations=1",
	"generational:old=semispace:tenure=1", "refcount:counting=deferred", "immix:sticky=true", "concurrent:background=0",
	"copying:order=depth", "generational:flexible=true", "generational:flexible=true:order=depth:old=semispace:tenure=0",
	"parallel:warm=false:threads=1", "parallel:adaptive=false:tenure=0",
	"regional:pause=200us:occupancy=0.05",
	"lxr:lazy=false:bits=8:wastage=0:defrag=0.5",
}

// Collectors lists the stock collectors.
func Collectors() collectors.Registry {
	return collectors.Registry{
		marksweep.Definition(), copying.Definition(), generational.Definition(), refcount.Definition(),
		markcompact.Definition(), immix.Definition(), concurrent.Definition(), regional.Definition(),
		generational.Serial(),
		parallel.Definition(),
		regional.G1(),
		concurrent.Go(),
		lxr.Definition(),
		shenandoah.Definition(),
		zgc.Definition(),
		nogc.Definition(),
	}
}
