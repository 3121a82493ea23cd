package texttable

import (
	"strings"
	"testing"
)

func TestColumnsAlignByWidthOnScreen(t *testing.T) {
	table := New("class", ">bytes", "site")
	table.Add("節点", "8", "a")
	table.Add("e\u0301", "1024000", "")
	table.Add("gone", "this runs on under the rest")
	want := "" +
		"class    bytes  site\n" +
		"節点         8  a\n" +
		"e\u0301      1024000\n" +
		"gone   this runs on under the rest\n"
	if got := table.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLongFirstCellGetsItsOwnLine(t *testing.T) {
	long := strings.Repeat("x", 79)
	table := New("name", ">n")
	table.Add(long, "12")
	lines := strings.Split(table.String(), "\n")
	if lines[1] != long || lines[2] != strings.Repeat(" ", 78)+"12" {
		t.Errorf("got %q", lines)
	}
}

func TestControlCharactersAreSpeltOut(t *testing.T) {
	if got, want := Clean("a\x1b[2J\n\u202eé\xff\uffff"), `a\x1b[2J\n\u202eé`+"\ufffd"+`\uffff`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapKeepsEveryWordWithinTheWidth(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("word ", 50))
	wrapped := Wrap(text, "  ")
	for line := range strings.Lines(wrapped) {
		if len(line) > Width+1 {
			t.Errorf("too long: %q", line)
		}
	}
	if got := strings.Join(strings.Fields(wrapped), " "); got != text {
		t.Errorf("got %q", got)
	}
}
