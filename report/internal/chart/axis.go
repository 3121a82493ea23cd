package chart

import (
	"cmp"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// A Unit says how an axis writes its numbers.
type Unit uint8

// The units. A Share runs from 0 to 1 and is written as a percentage; a Factor is written 2×.
const (
	Plain Unit = iota
	Nanos
	Bytes
	Share
	Factor
)

// A Scale says how an axis spaces its numbers.
type Scale uint8

const (
	// FromZero is linear, and includes 0.
	FromZero Scale = iota
	// Linear fits the data.
	Linear
	// Log leaves out what is not above 0.
	Log
	// Auto is Log for data that spans orders of magnitude, and else FromZero.
	Auto
)

// wideRange is the ratio of largest to smallest beyond which a linear axis flattens the smallest.
const wideRange = 10

// An Axis describes one side of a panel.
type Axis struct {
	Label string
	Unit  Unit
	Scale Scale
	// Include lists values that the axis holds whatever the data.
	Include []float64
	// Most, if above 0, is where the axis ends at the latest. It cuts intervals short.
	Most float64
	// Rows names the positions 0, -1, -2 and so on, from the top down.
	Rows []string
	// RowsOf names the series of each row, if they have one each.
	RowsOf []string
	// Low and High, if set, are the exact ends. What lies beyond them is cut off.
	Low, High *float64
	// Ticks replaces the numbers, and Include then gives the exact range.
	Ticks []plot.Tick
}

// An extent is the range of some values.
type extent struct {
	seen                   bool
	low, high, leastAbove0 float64
}

func (e *extent) add(values ...float64) {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			continue
		}
		if !e.seen {
			e.seen, e.low, e.high = true, v, v
		}
		e.low, e.high = min(e.low, v), max(e.high, v)
		if v > 0 && (e.leastAbove0 == 0 || v < e.leastAbove0) {
			e.leastAbove0 = v
		}
	}
}

// apply sets up an axis of about so many ticks, and returns its label with the unit.
func (a Axis) apply(to *plot.Axis, data extent, count int, nameRoom vg.Length) string {
	to.Label.TextStyle = flushLeft(tickSize, ink) // it spaces the ticks from their numbers
	to.Tick.Label.Font, to.Tick.Label.Color, to.Tick.Label.Handler = face(tickSize), ink, lettering
	to.Color, to.Tick.Color = faintInk, faintInk
	to.Tick.Length, to.Padding = 2.5, 3
	count = min(max(count, 3), 8)
	label, hasData := a.Label, data.seen
	data.add(a.Include...)
	data = a.limited(data)
	var ticks []plot.Tick
	switch {
	case a.Rows != nil:
		to.Min, to.Max = 0.5-float64(max(len(a.Rows), 1)), 0.5
		to.Width, to.Tick.Length = 0, 0
		for i, name := range a.Rows {
			ticks = append(ticks, plot.Tick{Value: -float64(i), Label: name})
		}
	case a.Ticks != nil:
		to.Min, to.Max, ticks = data.low, data.high, a.Ticks
	case !hasData:
		to.Min, to.Max = 0, 1
	case data.high > 0 && (a.Low == nil || *a.Low > 0) && (a.Scale == Log || a.Scale == Auto && data.high > wideRange*data.leastAbove0):
		pad := max(math.Pow(data.high/data.leastAbove0, 0.06), 1.02)
		if data.high < 1.001*data.leastAbove0 {
			pad = 2
		}
		to.Min, to.Max = a.ends(data.leastAbove0/pad, data.high*pad)
		to.Scale = logScale{}
		ticks = a.Unit.logTicks(to.Min, to.Max, count)
	default:
		to.Min, to.Max = a.ends(a.linearRange(data))
		size, name := a.Unit.scaleOf(to.Max)
		if ticks = a.Unit.linearTicks(to.Min, to.Max, size, count); name != "" {
			label += " (" + name + ")"
		}
	}
	named := make(plot.ConstantTicks, len(ticks))
	for i, tick := range ticks {
		named[i] = plot.Tick{Value: tick.Value, Label: shorten(tick.Label, nameRoom, tickSize)}
	}
	to.Tick.Marker = named
	return label
}

// limited moves the ends of the data to Low and High. If all of it lies beyond one, the other gives way.
func (a Axis) limited(data extent) extent {
	if a.Low != nil {
		if data.low, data.leastAbove0 = *a.Low, max(*a.Low, data.leastAbove0); *a.Low > 0 {
			data.leastAbove0 = *a.Low
		}
		if data.high <= data.low {
			data.high = cmp.Or(2*data.low, 1)
		}
	}
	if a.High != nil {
		if data.high = *a.High; data.leastAbove0 >= data.high || data.leastAbove0 == 0 {
			data.low, data.leastAbove0 = min(data.low, data.high/2), data.high/2
		}
	}
	return data
}

// ends returns Low and High, or those given where they are not set.
func (a Axis) ends(low, high float64) (float64, float64) {
	if low, high = *cmp.Or(a.Low, &low), *cmp.Or(a.High, &high); high <= low { // Low is past Most
		high = 2 * low
	}
	return low, high
}

func (a Axis) linearRange(data extent) (low, high float64) {
	if a.Most > 0 {
		data.high = min(data.high, a.Most)
	}
	if a.Scale != Linear {
		data.add(0)
	}
	pad := 0.04 * (data.high - data.low)
	if data.high-data.low <= 1e-6*data.high {
		pad = 0.1 * data.high
	}
	if pad == 0 {
		return 0, 1
	}
	low, high = data.low-pad, data.high+pad
	if data.low >= 0 {
		low = max(low, 0)
	}
	if a.Most > 0 {
		high = min(high, a.Most)
	}
	return low, high
}

// logScale gives no place to what plot.LogScale would panic on.
type logScale struct{}

func (logScale) Normalize(low, high, v float64) float64 {
	if v <= 0 {
		return math.NaN()
	}
	return plot.LogScale{}.Normalize(low, high, v)
}

// scaleOf returns the size and name of the unit in which v is best written.
func (u Unit) scaleOf(v float64) (size float64, name string) {
	step, names := 1000.0, []string{""}
	switch u {
	case Share:
		return 0.01, "%"
	case Nanos:
		names = []string{"ns", "µs", "ms", "s"}
	case Bytes:
		step, names = 1024, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}
	}
	for size = 1; v >= size*step && len(names) > 1; names = names[1:] {
		size *= step
	}
	return size, names[0]
}

func (u Unit) number(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 10, 64), 64)
	text := strconv.FormatFloat(rounded, 'f', -1, 64)
	if u == Factor {
		text += "×"
	}
	return text
}

// linearTicks steps by 1, 2 or 5 times a power of ten, in units of size.
func (u Unit) linearTicks(low, high, size float64, count int) []plot.Tick {
	low, high = low/size, high/size
	least := (high - low) / float64(count)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * power
	for _, m := range []float64{5, 2, 1} {
		if m*power >= least*0.99 {
			step = m * power
		}
	}
	var ticks []plot.Tick
	for i := int64(math.Ceil(low/step - 1e-9)); float64(i) <= high/step+1e-9; i++ {
		v := float64(i) * step
		ticks = append(ticks, plot.Tick{Value: min(max(v, low), high) * size, Label: u.number(v)})
	}
	if len(ticks) == 1 {
		return u.linearTicks(low*size, high*size, size, count+1)
	}
	return ticks
}

// logTicks takes the finest series of round numbers that has room. Each label has its own unit.
func (u Unit) logTicks(low, high float64, count int) []plot.Tick {
	base, steps := 10.0, []float64{1, 2, 5}
	if u == Bytes {
		base, steps = 2, steps[:1]
	}
	var ticks []plot.Tick
	for stride := 1; ; {
		ticks = ticks[:0]
		for power := int(math.Floor(math.Log(low) / math.Log(base))); math.Pow(base, float64(power)) <= high; power++ {
			for _, m := range steps {
				if v := m * math.Pow(base, float64(power)); power%stride == 0 && v >= low && v <= high {
					ticks = append(ticks, plot.Tick{Value: v})
				}
			}
		}
		if len(ticks) <= count+1 {
			break
		}
		if len(steps) == 1 {
			stride++
		}
		steps = steps[:1]
	}
	if len(ticks) < 2 || len(ticks) == 2 && high < 7*low {
		size, _ := u.scaleOf(low)
		ticks = u.linearTicks(low, high, size, count)
	}
	for i, tick := range ticks {
		size, name := u.scaleOf(tick.Value)
		if u == Nanos || u == Bytes {
			name = " " + name
		}
		ticks[i].Label = u.number(tick.Value/size) + name
	}
	return ticks
}
