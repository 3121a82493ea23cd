package report

import (
	"io"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/texttable"
)

// LaTeX writes a table for each workload and heap size, and the geometric means
// across workloads, for \input into a document that loads booktabs.
func LaTeX(w io.Writer, results *experiment.Results) error {
	s := newStudy(results)
	var b strings.Builder
	b.WriteString("% Tables from gcsim. They need \\usepackage{booktabs}.\n")
	if means := normalisedTable(s.commonHeap()); len(means.rows) > 0 {
		means.latex(&b)
	}
	for _, t := range s.timeTables() {
		t.latex(&b)
	}
	for i, at := range s.settings {
		// LaTeX holds only so many floats at once.
		if i%8 == 7 {
			b.WriteString("\n\\clearpage\n")
		}
		at.overview().latex(&b)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Brackets and the star are braced, as \\ would take them for its arguments.
var latexEscapes = []string{
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "µ", `$\mu$`, "±", `$\pm$`, "×", `$\times$`, "†", `$^\dagger$`, "–", `--`,
}

var latexEscaper = strings.NewReplacer(latexEscapes...)

func latexText(s string) string { return latexEscaper.Replace(texttable.Clean(s)) }

// latex leaves out the table's notes, which are too raw for a paper. A row says in a word why it is not ranked.
func (t table) latex(b *strings.Builder) {
	wide := t
	t = t.narrow()
	alignment := ""
	var titles []string
	for _, col := range t.columns {
		titles = append(titles, latexText(col.title))
		alignment += map[bool]string{false: "l", true: "r"}[col.numeric]
	}
	caption := latexText(t.title)
	if t.flipping() {
		caption += ". " + latexText(flipNote)
	}
	b.WriteString("\n\\begin{table*}\n\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}\n\\caption{" + caption + "}\n\\begin{tabular}{" + alignment + "}\n\\toprule\n")
	b.WriteString(strings.Join(titles, " & ") + " \\\\\n\\midrule\n")
	for r, row := range t.rows {
		var cells []string
		for _, e := range row {
			text := latexText(e.text)
			if e.best {
				text = `\textbf{` + text + `}`
			}
			if e.flips {
				text += latexText("†")
			}
			if e.spread != "" {
				text += `\,{\tiny ` + latexText(e.spread) + `}`
			}
			cells = append(cells, text)
		}
		if status := wide.status(r); status.bad {
			cells[0] += " (" + latexText(status.text) + ")"
		}
		b.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\n\\end{table*}\n")
}
