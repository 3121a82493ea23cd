package machine

import (
	"fmt"
	"math"
	"regexp"
	"slices"
)

// Picos is simulated time in picoseconds, fine enough to price one byte.
type Picos int64

// Forever is longer than any run.
const Forever Picos = math.MaxInt64

// A Work is a kind of counted work, as Register returns it.
type Work uint8

// MaxWorks is the most kinds of work that a program may register.
const MaxWorks = 128

// Counts holds an amount of each kind of work.
type Counts [MaxWorks]int64

// Prices holds the time that one unit of each kind of work takes.
type Prices [MaxWorks]Picos

// A Counter describes a kind of work.
type Counter struct {
	// Name is its key in a cost profile, and gives the metric work.NAME.
	Name string
	// Phase, which may be a new one, gives the metric phase.PHASE_ns that its time adds to.
	Phase string
	Help  string
	// Price is the time for one unit, under a cost profile that does not name it.
	Price Picos
}

var (
	counters []Counter
	word     = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// Register declares a kind of work, which then reaches the metrics, plots, cost
// profiles, budgets and calibration. Call it to initialize a package-level variable.
func Register(c Counter) Work {
	switch {
	case !word.MatchString(c.Name) || !word.MatchString(c.Phase):
		panic(fmt.Sprintf("the counter %q or its phase %q is not a word of lower-case letters, digits and underscores", c.Name, c.Phase))
	case slices.ContainsFunc(counters, func(other Counter) bool { return other.Name == c.Name }):
		panic(fmt.Sprintf("there is a counter named %q already", c.Name))
	case len(counters) == free || c.Price < 0:
		panic(fmt.Sprintf("the counter %q is one too many, or has a negative price", c.Name))
	}
	counters = append(counters, c)
	return Work(len(counters) - 1)
}

// Counters lists every kind of work, by Work.
func Counters() []Counter { return slices.Clip(counters) }

// String returns the counter's name.
func (w Work) String() string { return counters[w].Name }
