package report

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/gcsim-project/gcsim/sim"
)

// Margins say how far gcsim is off, at the median, in the ratio between two real
// collectors in one setting. They are factors, and a smaller lead is a tie.
type Margins struct {
	Elapsed float64 `json:"elapsed"`
	Pauses  float64 `json:"pauses"`
	// Collectors has the same for the pairs that one collector is in, by its name without options.
	Collectors map[string]Margins `json:"collectors,omitempty"`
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

// Write writes the margins as margins.json has them.
func (m Margins) Write(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(m)
}

// Margin returns the factor within which some collectors, named as for -c, tie on a metric: the widest of
// their own. A collector without a real twin has the general one, and so does a call that names none.
func Margin(m sim.Metric, collectors ...string) (widest float64) {
	if len(collectors) == 0 {
		return measuredError.on(m)
	}
	for _, spec := range collectors {
		name, _, _ := strings.Cut(spec, ":")
		own, measured := measuredError.Collectors[name]
		if !measured {
			own = measuredError
		}
		widest = max(widest, own.on(m))
	}
	return widest
}

// on is 1 for a metric that does not rest on prices, such as a count or a size.
func (m Margins) on(metric sim.Metric) float64 {
	switch {
	case metric.Name == throughput.Name || metric.Name == elapsed.Name || metric.Name == cpuTime.Name:
		return m.Elapsed
	case metric.Unit == sim.Nanos || metric.Group == "latency":
		return m.Pauses
	}
	return 1
}

// factor writes three digits.
func factor(f float64) string {
	switch {
	case f >= 99.95:
		return fmt.Sprintf("%.0f×", f)
	case f >= 9.995:
		return fmt.Sprintf("%.1f×", f)
	}
	return fmt.Sprintf("%.2f×", f)
}

// tieRule states the margins.
func tieRule() string {
	return fmt.Sprintf("A lead of less than %s in throughput, or %s in pauses or GC time, is a tie: that is gcsim's median error against real collectors (gcsim validate). "+
		"Some collectors have a wider or narrower margin of their own.",
		factor(measuredError.Elapsed), factor(measuredError.Pauses))
}
