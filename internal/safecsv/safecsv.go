// Package safecsv writes CSV in which no cell is a spreadsheet formula.
package safecsv

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gcsim-project/gcsim/internal/lazy"
)

// formulaStarts includes the full-width forms, which some spreadsheets accept too.
const formulaStarts = "=+-@＝＋－＠"

var number = lazy.Regexp(`^[+-]\d+(\.\d+)?([eE][+-]?\d+)?$`)

// A Writer writes rows. It keeps the first error for Flush to return.
type Writer struct {
	csv *csv.Writer
	row []string
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Row writes one row. A cell that a spreadsheet would run gets an apostrophe
// in front; a number with a sign stays as it is.
func (w *Writer) Row(cells ...string) {
	w.row = w.row[:0]
	for _, cell := range cells {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(cell, invisible))
		if strings.ContainsRune(formulaStarts, first) && !number().MatchString(cell) {
			cell = "'" + cell
		}
		w.row = append(w.row, cell)
	}
	_ = w.csv.Write(w.row) // csv.Writer keeps it
}

// Cell returns one cell as Row would write it.
func Cell(text string) string {
	var row strings.Builder
	w := NewWriter(&row)
	w.Row(text)
	w.csv.Flush()
	return strings.TrimSuffix(row.String(), "\n")
}

func invisible(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
