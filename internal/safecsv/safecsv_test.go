package safecsv

import (
	"bytes"
	"encoding/csv"
	"testing"
)

func TestFormulasBecomeTextAndNumbersStay(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+cmd": "'+cmd", "\t =A1": "'\t =A1", "＝1": "'＝1",
		"-5": "-5", "-1.5e-07": "-1.5e-07", "a=b": "a=b", "": "", `say "x", y`: `say "x", y`,
	} {
		var b bytes.Buffer
		w := NewWriter(&b)
		w.Row(cell, "end")
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		row, err := csv.NewReader(&b).Read()
		if err != nil || row[0] != want {
			t.Errorf("%q: got %q, %v; want %q", cell, row, err, want)
		}
	}
}
