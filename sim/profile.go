package sim

import (
	"embed"
	"strings"
	"sync"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Profile turns counted work into simulated time.
type Profile struct {
	Name string
	// Costs prices one unit of each kind of work, whichever collector does it.
	Costs [machine.MaxWorks]Cost
	// Event is the program's own time per event, and Access what a load from an object, or a store into one, adds to that.
	Event, Access Cost
	Caches        machine.Caches
	// PauseThreshold is the inline work within one event beyond which it is a pause.
	PauseThreshold object.Nanos
}

// A Cost is the time that one unit of work takes, and where the figure is from.
type Cost struct {
	Time     machine.Picos
	Measured bool // or else assumed
	Source   string
}

//go:embed profiles/*.yaml
var profileFiles embed.FS

// stockProfiles is first called once every counter is registered.
var stockProfiles = sync.OnceValue(func() (all []Profile) {
	var declared Profile
	for w, c := range machine.Counters() {
		declared.Costs[w] = Cost{Time: c.Price, Source: "declared with the counter"}
	}
	for _, name := range []string{"zen5", "icelake"} {
		text, _ := profileFiles.ReadFile("profiles/" + name + ".yaml")
		p, err := parseProfile(declared, name, text)
		if err != nil {
			panic(err) // the tests read both
		}
		all, declared = append(all, *p), *p
	}
	return all
})

// StockProfiles lists the cost profiles that can be asked for by name. The first is the default.
func StockProfiles() (all []*Profile) {
	for _, p := range stockProfiles() {
		all = append(all, &p)
	}
	return all
}

// StockProfile returns the profile of a name, in any letter case, or nil. "default" is a name of the first.
func StockProfile(name string) *Profile {
	for _, p := range StockProfiles() {
		if strings.EqualFold(name, p.Name) || strings.EqualFold(name, "default") {
			return p
		}
	}
	return nil
}

// DefaultProfile returns the profile that runs use unless they are given another.
func DefaultProfile() *Profile { return StockProfiles()[0] }

// MaxCost returns the most that a profile may ask for one unit of work.
func MaxCost(w machine.Work) object.Nanos {
	if w == heap.Pauses {
		return maxPauseCost
	}
	return maxUnitCost
}
