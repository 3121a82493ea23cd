package chart

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pngDPI = 200

// Formats lists what Render draws.
func Formats() []string { return []string{"svg", "png", "pdf"} }

// Render draws the figure at a width. The same figure always gives the same
// bytes. An SVG has no XML declaration, so it can stand inside a page too.
func (f *Figure) Render(format string, width vg.Length) (_ []byte, err error) {
	switch format { // whatever shows an SVG has fonts of its own
	case "png":
		f = f.spelled(inFont)
	case "pdf":
		f = f.spelled(inPDF)
	}
	l := f.layout(width)
	var canvas vg.CanvasWriterTo
	switch format {
	case "svg":
		canvas = &svgCanvas{Canvas: vgsvg.New(l.width, l.height)}
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(pngDPI))}
	case "pdf":
		// vgpdf prepares its font in a temporary folder, and panics if it cannot.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("cannot draw a PDF: %v", cause)
			}
		}()
		fixPDFs()
		canvas = pdfCanvas{vgpdf.New(l.width, l.height)}
	default:
		return nil, fmt.Errorf("cannot draw a figure as %q", format)
	}
	l.draw(canvas)
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}

// The font is named once, with others of the same metrics for machines that lack it.
const svgRoot = `<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round" `

// svgMends match only markup: in a text, vgsvg escapes quotes and angle brackets.
var svgMends = strings.NewReplacer(
	"\n\t"+`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, ` style="`,
	"<image ", `<image preserveAspectRatio="none" style="image-rendering:pixelated" `,
	`"data:image/jpg;`, `"data:image/png;`,
)

// svgCanvas rounds to a tenth of a point, which shortens a file by a quarter. It
// states the width of each text, so that none overlaps in a substitute font.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *svgCanvas) Stroke(path vg.Path) { c.Canvas.Stroke(rounded(path)) }
func (c *svgCanvas) Fill(path vg.Path)   { c.Canvas.Fill(rounded(path)) }

func (c *svgCanvas) FillString(f font.Face, at vg.Point, s string) {
	c.widths = append(c.widths, widthOf(s, f.Font.Size))
	c.Canvas.FillString(f, at, s)
}

func (c *svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var plain, out strings.Builder
	if _, err := c.Canvas.WriteTo(&plain); err != nil {
		return 0, err
	}
	_, svg, _ := strings.Cut(plain.String(), "<svg ")
	out.WriteString(svgRoot)
	for i, part := range strings.Split(svgMends.Replace(svg), "<text ") {
		if i > 0 {
			fmt.Fprintf(&out, `<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, c.widths[i-1])
		}
		out.WriteString(part)
	}
	n, err := io.WriteString(w, out.String())
	return int64(n), err
}

func rounded(path vg.Path) vg.Path {
	round := func(p *vg.Point) {
		p.X, p.Y = vg.Length(math.Round(10*p.X.Points())/10), vg.Length(math.Round(10*p.Y.Points())/10)
	}
	for i := range path {
		round(&path[i].Pos)
		for j := range path[i].Control {
			round(&path[i].Control[j])
		}
	}
	return path
}

// fixPDFs takes the clock and map order out of PDFs. vgpdf hides its
// document, so the library's defaults are the only way in.
var fixPDFs = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
	fpdf.SetDefaultCatalogSort(true)
})

type pdfCanvas struct{ *vgpdf.Canvas }

// FillString encodes the text as the embedded font is encoded, which vgpdf leaves undone.
func (c pdfCanvas) FillString(f font.Face, at vg.Point, s string) {
	var encoded []byte
	for _, r := range s {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	c.Canvas.FillString(f, at, string(encoded))
}

// DrawImage paints runs of pixels, because fpdf stores images of equal width in
// map order. Each run reaches under the next ones, so that no seam shows.
func (c pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	size := img.Bounds().Size()
	corner := func(x, y int) vg.Point {
		return vg.Point{
			X: r.Min.X + r.Size().X*vg.Length(min(x, size.X))/vg.Length(size.X),
			Y: r.Max.Y - r.Size().Y*vg.Length(min(y, size.Y))/vg.Length(size.Y),
		}
	}
	alike := func(a, b int) bool {
		for y := range size.Y {
			if img.At(a, y) != img.At(b, y) {
				return false
			}
		}
		return true
	}
	for x, next := 0, 0; x < size.X; x = next {
		for next < size.X && alike(x, next) {
			next++
		}
		for y, end := 0, 0; y < size.Y; y = end {
			for end < size.Y && img.At(x, end) == img.At(x, y) {
				end++
			}
			c.SetColor(img.At(x, y))
			c.Fill(vg.Rectangle{Min: corner(x, end+1), Max: corner(next+1, y)}.Path())
		}
	}
}
