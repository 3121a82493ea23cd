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
	if means := s.normalisedTable(); len(means.rows) > 0 {
		means.latex(&b)
	}
	for i, at := range s.settings {
		// LaTeX holds only so many floats at once.
		if i%8 == 7 {
			b.WriteString("\n\\clearpage\n")
		}
		overviewTable(at.title()+", "+at.seeds(), []*setting{at}).narrow().latex(&b)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Brackets and the star are braced, as \\ would take them for its arguments.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "µ", `$\mu$`, "±", `$\pm$`, "×", `$\times$`,
)

func latexText(s string) string { return latexEscapes.Replace(texttable.Clean(s)) }

func (t table) latex(b *strings.Builder) {
	alignment := ""
	var titles []string
	for _, col := range t.columns {
		titles = append(titles, latexText(col.title))
		alignment += map[bool]string{false: "l", true: "r"}[col.numeric]
	}
	caption := latexText(strings.Join(append([]string{t.title}, t.notes...), ". "))
	b.WriteString("\n\\begin{table*}\n\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}\n\\caption{" + caption + "}\n\\begin{tabular}{" + alignment + "}\n\\toprule\n")
	b.WriteString(strings.Join(titles, " & ") + " \\\\\n\\midrule\n")
	for _, row := range t.rows {
		var cells []string
		for _, e := range row {
			text := latexText(e.text)
			if e.best {
				text = `\textbf{` + text + `}`
			}
			if e.spread != "" {
				text += `\,{\tiny ` + latexText(e.spread) + `}`
			}
			cells = append(cells, text)
		}
		b.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\n\\end{table*}\n")
}
