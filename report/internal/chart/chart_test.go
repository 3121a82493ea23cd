package chart

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

func TestAnyRangeHasAFewDistinctTicksAndHoldsItsData(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		axis := Axis{Unit: Unit(random.IntN(int(Factor) + 1)), Scale: Scale(random.IntN(int(Auto) + 1))}
		low := math.Pow(10, 15*random.Float64()-3)
		high := low * (1 + float64(random.IntN(3))*math.Pow(10, 14*random.Float64()-9))
		var data extent
		data.add(low, high)
		to := plot.New().X
		axis.apply(&to, data, random.IntN(10), 500)
		var labels []string
		for _, tick := range to.Tick.Marker.Ticks(to.Min, to.Max) {
			if !slices.Contains(labels, tick.Label) {
				labels = append(labels, tick.Label)
			}
		}
		if to.Min > low || to.Max < high || len(labels) < 2 || len(labels) > 11 {
			t.Fatalf("%+v of %g to %g: %g to %g, with %q", axis, low, high, to.Min, to.Max, labels)
		}
	}
}

func TestThinnedLineStaysNearEveryPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	line := make([]vg.Point, 5000)
	for i := 1; i < len(line); i++ {
		line[i] = vg.Point{X: vg.Length(i) / 50, Y: line[i-1].Y + vg.Length(random.NormFloat64())}
	}
	kept := thin(line)
	if len(kept) > 210 {
		t.Errorf("kept %d points in 100 columns", len(kept))
	}
	for _, p := range line {
		nearest := math.Inf(1)
		for i := 1; i < len(kept); i++ {
			nearest = min(nearest, distance(p, kept[i-1], kept[i]))
		}
		if nearest > 1+tolerance {
			t.Fatalf("%v is %.2f from the line", p, nearest)
		}
	}
}

func TestTallestStemSurvivesThinning(t *testing.T) {
	stems := Stems{Style: Style{Color: ink}}
	for i := range 100_000 {
		stems.Points = append(stems.Points, Point{X: float64(i), Y: 1})
	}
	stems.Points[54_321].Y = 10
	p := plot.New()
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 100_000, 0, 10
	var canvas recorder.Canvas
	stems.Plot(draw.NewCanvas(&canvas, 100, 100), p)
	path := canvas.Actions[len(canvas.Actions)-1].(*recorder.Stroke).Path
	if len(path) > 200 || !slices.ContainsFunc(path, func(c vg.PathComp) bool { return c.Pos.Y == 100 && int(c.Pos.X) == 54 }) {
		t.Errorf("drew %v", path)
	}
}

func TestHeaderAndPanelsNeverOverlapOrLeaveTheFigure(t *testing.T) {
	f := Figure{Title: strings.Repeat("long title ", 40), Columns: 3}
	for i := range 24 {
		f.Legend = append(f.Legend, Key{Label: strings.Repeat("name", i*i), Line: i%2 == 0})
	}
	for i := range 7 {
		f.Panels = append(f.Panels, Panel{Title: fmt.Sprint(i), Y: Axis{Label: "y"}, Layers: []Layer{Dots{Points: []Point{{X: 1, Y: math.Pow(10, float64(i))}}}}})
	}
	for _, width := range []vg.Length{2 * vg.Inch, 3.3 * vg.Inch, 7 * vg.Inch, 20 * vg.Inch} {
		l := f.layout(width)
		for _, it := range l.header.items {
			if end := margin + it.at.X + widthOf(it.text, it.style.Font.Size); end > width {
				t.Errorf("at width %g, %q ends at %g", width, it.text, end)
			}
		}
		taken := []vg.Rectangle{{Min: vg.Point{Y: -margin - l.header.height + 0.01}, Max: vg.Point{X: width}}}
		for _, tile := range l.tiles {
			before, after := tile.surround()
			r := vg.Rectangle{Min: tile.data.Min.Sub(before), Max: tile.data.Max.Add(after)}
			overlaps := func(o vg.Rectangle) bool {
				return r.Min.X < o.Max.X && o.Min.X < r.Max.X && r.Min.Y < o.Max.Y && o.Min.Y < r.Max.Y
			}
			if r.Min.X < 0 || r.Max.X > width || r.Min.Y < -l.height || slices.ContainsFunc(taken, overlaps) {
				t.Errorf("at width %g, panel %s is at %v", width, tile.title, r)
			}
			taken = append(taken, r)
		}
	}
}

func TestPanelsAreStackedBeforeTheirTicksCollide(t *testing.T) {
	x := Axis{Include: []float64{0, 5}}
	for i := range 6 {
		x.Ticks = append(x.Ticks, plot.Tick{Value: float64(i), Label: "99.99"})
	}
	f := Figure{Columns: 2, Panels: []Panel{{X: x}, {X: x}}}
	for _, width := range []vg.Length{3.3 * vg.Inch, 4.5 * vg.Inch, 7 * vg.Inch} {
		if step := f.layout(width).tiles[0].data.Size().X / 5; step < widthOf("99.99", tickSize) {
			t.Errorf("at width %g, the ticks are %g apart", width, step)
		}
	}
}

func TestAnyLimitsAreTheAxisEndsAndNothingIsDrawnBeyondThem(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	value := func() float64 { return math.Pow(10, 4*random.Float64()) }
	for range 500 {
		var series Series
		series.Style = Style{Color: ink, Marker: Square}
		for i := range 1 + random.IntN(30) {
			series.Points = append(series.Points, Point{X: 300 * float64(i), Y: value(), YMargin: value()})
		}
		var axes [2]Axis
		for i := range axes {
			low := value() * float64(random.IntN(2))
			ends := [][2]*float64{{&low, nil}, {nil, new(value())}, {&low, new(low + value())}}[random.IntN(3)]
			axes[i] = Axis{Scale: Scale(random.IntN(int(Auto) + 1)), Low: ends[0], High: ends[1]}
		}
		panel := Panel{X: axes[0], Y: axes[1], Layers: []Layer{Line(series), Dots(series), Stems(series), Area(series), Rule(value())}}
		p := (&Figure{Panels: []Panel{panel}}).layout(300).tiles[0].plot
		for i, to := range []plot.Axis{p.X, p.Y} {
			if a := axes[i]; !(to.Min < to.Max) || a.Low != nil && to.Min != *a.Low || a.High != nil && to.Max != *a.High {
				t.Fatalf("%+v runs from %g to %g", a, to.Min, to.Max)
			}
		}
		var canvas recorder.Canvas
		for _, layer := range panel.Layers {
			layer.Plot(draw.NewCanvas(&canvas, 100, 100), p)
		}
		for _, action := range canvas.Actions {
			var path vg.Path
			if stroke, ok := action.(*recorder.Stroke); ok {
				path = stroke.Path
			} else if fill, ok := action.(*recorder.Fill); ok {
				path = fill.Path
			}
			for _, step := range path {
				if !(math.Abs(float64(step.Pos.X)-50) < 54 && math.Abs(float64(step.Pos.Y)-50) < 54) {
					t.Fatalf("%+v: %v is drawn", axes, step.Pos)
				}
			}
		}
	}
}
