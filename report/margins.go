package report

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"

	"github.com/gcsim-project/gcsim/sim"
)

// Margins say how far gcsim is off, at the median, in the ratio between two real
// collectors in one setting. They are factors, and a smaller lead is a tie.
type Margins struct {
	Elapsed float64 `json:"elapsed"`
	Pauses  float64 `json:"pauses"`
}

// gcsim validate --margins report/margins.json writes the file.
//
//go:embed margins.json
var marginsFile []byte

var measuredError = func() (m Margins) {
	if err := json.Unmarshal(marginsFile, &m); err != nil {
		panic(err) // the file is part of the binary
	}
	return m
}()

// Write writes the margins as they are quoted, to two decimals.
func (m Margins) Write(w io.Writer) error {
	_, err := fmt.Fprintf(w, "{\"elapsed\": %.2f, \"pauses\": %.2f}\n", m.Elapsed, m.Pauses)
	return err
}

// Margin returns the factor within which two collectors tie on a metric. It is 1
// for one that does not rest on prices, such as a count or a size.
func Margin(m sim.Metric) float64 {
	switch {
	case m.Name == throughput.Name || m.Name == elapsed.Name || m.Name == cpuTime.Name:
		return measuredError.Elapsed
	case m.Unit == sim.Nanos || m.Group == "latency":
		return measuredError.Pauses
	}
	return 1
}

func factor(f float64) string { return fmt.Sprintf("%.2f×", f) }

// tieRule states the margins.
func tieRule() string {
	return fmt.Sprintf("A lead of less than %s in throughput, or %s in pauses or GC time, is a tie: that is gcsim's median error against real collectors (gcsim validate).",
		factor(measuredError.Elapsed), factor(measuredError.Pauses))
}
