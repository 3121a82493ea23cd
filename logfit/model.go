package logfit

import (
	"bytes"
	_ "embed"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/template"

	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Pessimism is the parameter by which a fitted scenario goes from the least (-1) to the most (1) that its log allows.
const Pessimism = "pessimism"

// A model is a program with three kinds of object. Most are garbage at once. Some are recent: they wait
// in a queue for half an eden. The rest are long-lived, in a table that grows and shrinks with the
// live bytes, and in which new ones replace old ones at random.
type model struct {
	About   string
	Runtime trace.Runtime
	Unknown []string

	// start is the live bytes where the log begins, if that is not at the program's start.
	start  *estimate
	phases []phase
	// interval is the mean allocation between collections.
	interval float64
	// survival scales what the phases say survives, and lean shifts their live bytes as estimate.leaning does.
	survival, lean float64
	// generational says that the log showed survival.
	generational bool

	Length, Recent, Turnover, Computing, Node float64
}

//go:embed scenario.yaml.tmpl
var source string

var scenario = template.Must(template.New("").Funcs(template.FuncMap{
	"size": sizeText, "share": shareText,
	"comment": func(s string) string {
		return "# " + strings.TrimSpace(strings.ReplaceAll(texttable.Wrap("- "+s, "  "), "\n", "\n# ")) + "\x00"
	},
}).Parse(source))

func (m *model) text() []byte {
	var b bytes.Buffer
	_ = scenario.Execute(&b, m) // it fails only if the template is wrong, and then the scenario does not parse
	return bytes.ReplaceAll(b.Bytes(), []byte("\n#\x00"), nil)
}

func sizeText(bytes float64) string { return strings.ReplaceAll(object.Bytes(bytes).String(), " ", "") }

func shareText(share float64) string {
	if share < 1e-9 {
		return "0"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(share, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (m *model) allocated() (bytes float64) {
	for _, p := range m.phases {
		bytes += p.allocates
	}
	return bytes
}

func (m *model) peak() (e estimate) {
	if m.start != nil {
		e = *m.start
	}
	for _, p := range m.phases {
		e = estimate{max(e.least, p.live.least), max(e.likely, p.live.leaning(m.lean)), max(e.most, p.live.most)}
	}
	return e
}

func powerOfTwo(n float64) float64 { return math.Exp2(math.Ceil(math.Log2(n))) }

// Unit is small beside a collection's survivors, and large enough to keep the table an ordinary object.
func (m *model) Unit() float64 { return powerOfTwo(max(m.peak().most/8192, 1024)) }

// Capacity has room to spare for a user who edits the live bytes.
func (m *model) Capacity() int { return int(2*m.peak().most/m.Unit()) + 2 }

// Garbage objects are large so that there are few. No collector looks at them.
func (m *model) Garbage() float64 {
	const objects, largest = 1 << 20, 8192
	return min(powerOfTwo(max(m.Length*m.allocated()/objects, 256)), largest)
}

// Step is the allocation within which the three kinds are mixed.
func (m *model) Step() float64 {
	return powerOfTwo(max(m.interval/128, m.Length*m.allocated()/(1<<17), m.Garbage()))
}

// RecentShare makes recent data live for half of an eden.
func (m *model) RecentShare() float64 { return min(2*m.Recent/m.interval, 0.5) }

// Doubt is the factor by which survival may be off.
func (m *model) Doubt() float64 {
	if m.generational {
		return 1.25
	}
	return 4
}

// replaces returns the share of phase i's allocation that replaces long-lived data.
func (m *model) replaces(i int) float64 {
	p, before := m.phases[i], 0.0
	if i > 0 {
		before = m.phases[i-1].live.leaning(m.lean)
	} else if m.start != nil {
		before = m.start.leaning(m.lean)
	}
	live := p.live.leaning(m.lean)
	if !m.generational {
		const usual = 0.02
		return min(usual, live/(4*m.interval))
	}
	// Some are replaced again before a collection sees them, the more so the smaller the part that turns over.
	growth := max(live-before, 0) / max(p.allocates, 1)
	seen := m.survival * max(p.survives/max(p.allocates, 1)-growth, 0) * m.interval
	part := max(m.Turnover*((before+live)/2-m.Recent), 1)
	return min(-part/m.interval*math.Log(1-min(seen/part, 0.9)), max(1-m.RecentShare()-growth, 0))
}

// survivors returns the bytes of all but the garbage, in the share of the run that is played.
func (m *model) survivors() float64 {
	bytes := m.peak().most
	for i, p := range m.phases {
		bytes += m.Length * p.allocates * (m.replaces(i) + m.RecentShare())
	}
	return bytes
}

func (m *model) row(p phase, replaces float64) string {
	takes := strings.NewReplacer(" ", "", "µ", "u").Replace(object.Nanos(p.takes).String())
	return fmt.Sprintf("{allocates: %s, takes: %s, live: %s, least: %s, most: %s, replaces: %s, collects: %d}",
		sizeText(max(p.allocates, 1)), takes, sizeText(p.live.leaning(m.lean)), sizeText(p.live.least), sizeText(p.live.most), shareText(math.Round(replaces*1e6)/1e6), p.collects)
}

// Start is the phase that builds what was live where the log begins.
func (m *model) Start() string {
	if m.start == nil {
		return ""
	}
	return m.row(phase{allocates: m.start.most / m.Length, live: *m.start}, 0)
}

// Phases gives each phase's arguments.
func (m *model) Phases() (rows []string) {
	for i, p := range m.phases {
		rows = append(rows, m.row(p, m.replaces(i)))
	}
	return rows
}
