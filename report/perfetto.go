package report

import (
	"encoding/json"
	"io"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
)

// A traceEvent is one record of the Trace Event Format. Times are in microseconds.
type traceEvent struct {
	Name     string    `json:"name"`
	Phase    string    `json:"ph"`
	Process  int       `json:"pid"`
	Thread   int       `json:"tid"`
	Time     float64   `json:"ts"`
	Duration *float64  `json:"dur,omitempty"`
	Args     traceArgs `json:"args"`
}

type traceArgs struct {
	Name     string        `json:"name,omitempty"`
	Cause    string        `json:"cause,omitempty"`
	Event    int64         `json:"event,omitempty"`
	Freed    object.Bytes  `json:"freed_bytes,omitempty"`
	Copied   object.Bytes  `json:"copied_bytes,omitempty"`
	Promoted object.Bytes  `json:"promoted_bytes,omitempty"`
	Used     *object.Bytes `json:"used_bytes,omitempty"`
	Live     *object.Bytes `json:"live_bytes,omitempty"`
}

// Perfetto writes a timeline that Perfetto and Chrome's trace viewer open. Each
// run whose curves the report draws is a process, with a track of pauses and
// counters of the bytes in use and live.
func Perfetto(w io.Writer, results *experiment.Results) error {
	micros := func(t object.Nanos) float64 { return float64(t) / float64(object.Microsecond) }
	events := []traceEvent{}
	process := 0
	for _, at := range keep(newStudy(results).settings, func(at *setting) bool { return at.detailed }) {
		for _, r := range at.recordings() {
			process++
			add := func(e traceEvent) {
				e.Process, e.Thread = process, process
				events = append(events, e)
			}
			add(traceEvent{Name: "process_name", Phase: "M", Args: traceArgs{Name: r.label() + " on " + at.name()}})
			add(traceEvent{Name: "thread_name", Phase: "M", Args: traceArgs{Name: "pauses"}})
			for _, p := range r.run.Series.Pauses {
				add(traceEvent{Name: string(p.Kind), Phase: "X", Time: micros(p.Start), Duration: new(micros(p.Duration)),
					Args: traceArgs{Cause: string(p.Cause), Event: p.Event, Freed: p.Freed, Copied: p.Copied, Promoted: p.Promoted}})
			}
			for _, s := range r.run.Series.Samples {
				add(traceEvent{Name: "heap", Phase: "C", Time: micros(s.Time), Args: traceArgs{Used: &s.Used, Live: &s.Live}})
			}
		}
	}
	return json.NewEncoder(w).Encode(struct {
		Events []traceEvent `json:"traceEvents"`
		Unit   string       `json:"displayTimeUnit"`
	}{events, "ns"})
}
