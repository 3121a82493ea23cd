package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/internal/texttable"
)

// A tableWriter writes HTML by hand: a template takes seconds over the cells of a large study.
type tableWriter struct {
	strings.Builder
	// scripted adds what the page's script needs to sort, filter and save the table.
	scripted bool
	cards    bool
}

func (t table) html(scripted bool) template.HTML {
	if len(t.rows) == 0 {
		return ""
	}
	w := tableWriter{scripted: scripted, cards: t.cards}
	w.WriteString("<table><thead><tr>")
	for _, col := range t.columns {
		w.heading(col)
	}
	w.WriteString("</tr></thead><tbody>\n")
	for _, row := range t.rows {
		w.WriteString("<tr")
		if row[0].collector != nil {
			w.data("of", row[0].collector.id())
		}
		w.WriteString(">")
		for i, e := range row {
			w.cell(e, t.columns[i])
		}
		w.WriteString("</tr>\n")
	}
	w.WriteString("</tbody></table>")
	return template.HTML(w.String())
}

func escape(s string) string { return html.EscapeString(texttable.Clean(s)) }

func (w *tableWriter) attribute(name, value string) {
	if value != "" {
		w.WriteString(" " + name + `="` + escape(value) + `"`)
	}
}

func (w *tableWriter) data(name, value string) {
	if w.scripted {
		w.attribute("data-"+name, value)
	}
}

func (w *tableWriter) ranking(r *ranking) {
	if w.scripted && r != nil && len(r.cells) > 1 {
		text, _ := json.Marshal(r.duels()) // it is only strings
		w.data("duels", string(text))
	}
}

func (w *tableWriter) heading(col column) {
	w.WriteString(`<th scope="col"`)
	if !col.numeric {
		w.attribute("class", "text")
	}
	w.attribute("title", col.help)
	w.data("unit", col.unit)
	if w.ranking(col.ranking); col.collector != nil {
		w.data("of", col.collector.id())
	}
	if w.scripted {
		fmt.Fprintf(w, `><button type="button">%s</button></th>`, escape(col.title))
	} else {
		fmt.Fprintf(w, ">%s</th>", escape(col.title))
	}
}

func (w *tableWriter) cell(e entry, col column) {
	text, key := escape(e.text), ""
	if e.collector != nil { // a name with options may wrap between them
		text, key = strings.ReplaceAll(text, ":", ":<wbr>"), "key c"+e.collector.id()
	}
	when := func(holds bool, class string) string {
		if holds {
			return class
		}
		return ""
	}
	classes := []string{cmp.Or(when(col.prose, "prose"), when(!col.numeric, "text")), key, when(e.best, "best"), when(e.bad, "bad"), when(e.flips, "flips")}
	w.WriteString("<td")
	w.attribute("class", strings.Join(slices.DeleteFunc(classes, func(c string) bool { return c == "" }), " "))
	if w.cards {
		w.attribute("data-title", col.title)
	}
	if e.valued {
		w.data("v", strconv.FormatFloat(e.value, 'g', 12, 64))
	}
	if e.spread != "" && e.margin > 0 {
		w.data("m", strconv.FormatFloat(e.margin, 'g', 3, 64))
	}
	w.ranking(e.ranking)
	if e.spread != "" {
		text += " <i>" + escape(e.spread) + "</i>"
	}
	w.WriteString(">" + text + "</td>")
}
