package validate

import (
	"reflect"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
)

func TestEachStandInHasTheMarginsOfThePairsThatItIsIn(t *testing.T) {
	as := func(standIn string, ms ...object.Nanos) Case {
		c := timed("one", standIn, ms...)
		c.Real.StandIn = standIn
		return c
	}
	// Predicted over real, the elapsed times are 1, 1.2, 2 and 1, and the pauses 1, 1.5 and 6.
	got, err := Compare([]Case{as("a:x=1", 100, 100, 10, 10), as("b", 100, 120, 10, 15), as("brief", 100, 200, 1, 6), as("silent", 100, 100)}).Margins()
	want := report.Margins{Elapsed: 1.43, Pauses: 1.5, Collectors: map[string]report.Margins{
		"a": {Elapsed: 1.2, Pauses: 3.75}, "b": {Elapsed: 1.2, Pauses: 2.75}, "brief": {Elapsed: 2, Pauses: 5}, "silent": {Elapsed: 1.2, Pauses: 1.5},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
