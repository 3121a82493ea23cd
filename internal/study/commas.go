package study

// This file tells the commas that part a list from those within a name or a number.

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/lazy"
)

// SplitPaths splits a list of stock names and of paths from the folder dir. The
// commas in the name of a file that exists stay. A list that names nothing stays whole.
func SplitPaths(list, dir string, stock []string) []string {
	const mostCommas = 16 // in one name, but for a name that stands alone
	exists := func(name string) bool {
		_, err := os.Stat(experiment.Locate(dir, name))
		return name != "" && err == nil || slices.Contains(stock, strings.ToLower(name))
	}
	if exists(list) {
		return []string{list}
	}
	var names []string
	for pieces := strings.Split(list, ","); len(pieces) > 0; {
		n := min(len(pieces), mostCommas)
		name := func() string { return strings.TrimSpace(strings.Join(pieces[:n], ",")) }
		for n > 1 && !exists(name()) {
			n--
		}
		names, pieces = append(names, name()), pieces[n:]
	}
	if !slices.ContainsFunc(names, exists) {
		return []string{list}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

var decimalComma = lazy.Regexp(`^\d+,\d+ *\pL+$`)

// checkCommas refuses a parameter's values that may as well be one number. A
// flag has no other way to write a list, so there 600,700 is two values.
func checkCommas(list string, inFile bool) error {
	grouped := experiment.Thousands().MatchString(list) && (inFile || list[1] == ',')
	decimal := inFile && decimalComma().MatchString(list)
	if !grouped && !decimal && !slices.ContainsFunc(splitOutsideBrackets(list)[1:], startsWithZero) {
		return nil
	}
	several := "'" + strings.ReplaceAll(list, ",", ", ") + "'"
	if inFile {
		several = "[" + strings.Trim(several, "'") + "]"
	}
	return fmt.Errorf("%q is ambiguous: for several values write %s; for one, group digits with _ and write a decimal with a point", list, several)
}

func startsWithZero(piece string) bool { return leadingZero().MatchString(strings.TrimSpace(piece)) }

// splitOutsideBrackets splits at commas, but not at those of max(a, b).
func splitOutsideBrackets(text string) []string {
	var pieces []string
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth == 0:
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return append(pieces, text[start:])
}
