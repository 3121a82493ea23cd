// Package input opens the files that users hand to gcsim, and words the errors in them.
package input

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Position is a place in a user's file. Line is 0 where a file has no lines.
type Position struct {
	File string
	Line int
}

// String gives "FILE:LINE".
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf describes a mistake at this position.
func (p Position) Errorf(format string, args ...any) error {
	return &Error{p, fmt.Errorf(format, args...)}
}

// An Error is a mistake in a user's file. Its text starts "FILE:LINE:".
type Error struct {
	Position
	Err error
}

func (e *Error) Error() string { return e.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Longer names are not typos, and longer lists are not read.
const (
	longestName = 80
	longestList = 24
)

// Unknown words the error for a name that is not among the known ones. It
// suggests the nearest, or else lists them.
func Unknown(what, name string, known []string) error {
	if len(name) > longestName {
		return fmt.Errorf("unknown %s, which starts %q", what, name[:longestName])
	}
	nearest, least := "", len(name)/3+2
	for _, k := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k)); d < least && d < len(k) {
			nearest, least = k, d
		}
	}
	switch {
	case nearest != "":
		return fmt.Errorf("unknown %s %q (did you mean %q?)", what, name, nearest)
	case len(known) == 0 || len(known) > longestList:
		return fmt.Errorf("unknown %s %q", what, name)
	}
	return fmt.Errorf("unknown %s %q (known: %s)", what, name, strings.Join(known, ", "))
}
