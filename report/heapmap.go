package report

import (
	"image"
	"image/color"
	"sort"

	gonumplot "gonum.org/v1/plot"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

const (
	mapColumns = 200
	// mapLevels is the steps in which a bin's shares are shown; few of them keep the image small.
	mapLevels = 8
	// thinnestBand leaves a small space room for its name.
	thinnestBand = 0.14
)

var (
	liveColor     = chart.RGB(0x1b3a6b)
	floatingColor = chart.RGB(0xf0a93b)
	// mapColors mixes the three, by live*(mapLevels+1) + floating.
	mapColors = func() (colors color.Palette) {
		for live := range mapLevels + 1 {
			for floating := range mapLevels + 1 {
				free := max(mapLevels-live-floating, 0)
				mix := func(l, f uint8) uint8 {
					return uint8((live*int(l) + floating*int(f) + free*0xff) / (live + floating + free))
				}
				colors = append(colors, color.RGBA{
					R: mix(liveColor.R, floatingColor.R), G: mix(liveColor.G, floatingColor.G), B: mix(liveColor.B, floatingColor.B), A: 0xff,
				})
			}
		}
		return colors
	}()
)

func mapped(run *experiment.Run) bool {
	return run.Series != nil && run.Series.HeapMap != nil && len(run.Series.HeapMap.Frames) > 0
}

func heapMap(at *setting) *chart.Figure {
	f := panelEach(keep(at.recordings(), func(r recording) bool { return mapped(r.run) }), mapPanel)
	if f == nil {
		return nil
	}
	f.Shared, f.Columns, f.Height = false, 2, 105
	f.Legend = []chart.Key{
		{Label: "live", Style: chart.Style{Color: liveColor, Marker: chart.Square}},
		{Label: "floating garbage", Style: chart.Style{Color: floatingColor, Marker: chart.Square}},
		{Label: "free", Style: chart.Style{Color: guide.Color, Marker: chart.Square, Hollow: true}},
	}
	return f
}

func mapPanel(r recording) chart.Panel {
	heap := r.run.Series.HeapMap
	end := max(float64(heap.Frames[len(heap.Frames)-1].Time), 1)
	total := 1.0
	for _, band := range heap.Bands {
		total += float64(band.Bytes)
	}
	panel := chart.Panel{Y: chart.Axis{Label: "addresses, by space"}, Empty: "nothing was allocated"}
	bottom, firstBin := 0.0, 0
	for _, band := range heap.Bands {
		if band.Bins <= 0 {
			continue
		}
		top := bottom + max(float64(band.Bytes)/total, thinnestBand)
		panel.Y.Ticks = append(panel.Y.Ticks, gonumplot.Tick{Value: (bottom + top) / 2, Label: band.Space + ", " + band.Bytes.String()})
		panel.Layers = append(panel.Layers, chart.Raster{
			Box:   chart.Box{Color: guide.Color, X1: end, Y0: bottom, Y1: top, Note: band.Space + ", " + band.Bytes.String()},
			Image: bandImage(heap.Frames, end, firstBin, band.Bins),
		})
		bottom, firstBin = top+0.02, firstBin+band.Bins
	}
	return panel
}

// bandImage shows, in each column, the first frame at or after its time: frames need not be evenly spaced.
func bandImage(frames []sim.Frame, end float64, firstBin, bins int) *image.Paletted {
	level := func(shares []uint8, bin int) int {
		if bin >= len(shares) {
			return 0
		}
		// Anything at all shows: one live object pins a block.
		return (int(shares[bin])*mapLevels + 254) / 255
	}
	img := image.NewPaletted(image.Rect(0, 0, mapColumns, bins), mapColors)
	for x := range mapColumns {
		time := end * (float64(x) + 0.5) / mapColumns
		frame := frames[sort.Search(len(frames)-1, func(i int) bool { return float64(frames[i].Time) >= time })]
		for bin := range bins {
			img.SetColorIndex(x, bins-1-bin, uint8(level(frame.Live, firstBin+bin)*(mapLevels+1)+level(frame.Floating, firstBin+bin)))
		}
	}
	return img
}
