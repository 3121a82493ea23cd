package experiment

import (
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/trace"
)

// strayRequests has a note for each name in the trace's requests that no known
// collector answers. That is no error, as the name may be another program's plug-in.
func strayRequests(t *trace.Trace, known collectors.Registry) (notes []string) {
	const most = 10
	var noted []string
	for _, r := range t.Requests {
		answers := func(d *collectors.Definition) bool { return collectors.Spec{Definition: d}.Answers(r.Collector) }
		if known == nil || slices.Contains(noted, r.Collector) || slices.ContainsFunc(known, answers) {
			continue
		}
		if len(noted) == most {
			return append(notes, "Further requests name unknown collectors too.")
		}
		where := ""
		if r.Origin.File != "" {
			where = " at " + r.Origin.String()
		}
		noted = append(noted, r.Collector)
		notes = append(notes, fmt.Sprintf("The request%s has no effect: %v.", where, input.Unknown("collector", r.Collector, known.Names())))
	}
	return notes
}
