package gclog

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
)

// The patterns bound their digits, so that no sum of what they match overflows.
const (
	// decimal has a comma where the JVM ran in such a locale.
	decimal = `\d{1,9}(?:[.,]\d{1,9})?`
	amount  = `(\d{1,13}) ?([BKMG])`
	// most is above any real size or pause.
	most = 1 << 41
)

// number reads digits that a pattern matched, or gives 0 for none.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

func nanos(text string, unit object.Nanos) object.Nanos {
	n, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return object.Nanos(math.Round(n * float64(unit)))
}

// exactSize reads a size that was not rounded.
func exactSize(digits, unit string) object.Bytes {
	shift := 10 * strings.Index("BKMG", unit)
	return object.Bytes(min(number(digits), most>>shift) << shift)
}

// size reads a size that was rounded down to whole MiB or more, as the middle of what it can stand for.
func size(digits, unit string) object.Bytes {
	if unit == "M" || unit == "G" {
		return exactSize(digits, unit) + exactSize("1", unit)/2
	}
	return exactSize(digits, unit)
}

var counter = lazy.Regexp(`^(\d{1,19}(?:[.,]\d{1,9})?)(s|ms|ns)$`)

// decorated parts what precedes a message into its decorators, and returns the time that they give.
// Of several clocks it takes the one that reads least, which is the uptime if that is among them.
func decorated(prefix string) (at object.Nanos, timed bool) {
	for field := range strings.FieldsFuncSeq(prefix, func(r rune) bool { return r == '[' || r == ']' }) {
		var reading object.Nanos
		field = strings.TrimSpace(field)
		if field == "" || field[0] < '0' || field[0] > '9' {
			continue
		} else if m := counter().FindStringSubmatch(field); m != nil {
			reading = nanos(m[1], map[string]object.Nanos{"s": object.Second, "ms": object.Millisecond, "ns": 1}[m[2]])
		} else if date, err := time.Parse("2006-01-02T15:04:05-0700", field); err == nil {
			reading = object.Nanos(date.UnixNano())
		} else {
			continue
		}
		if reading >= 0 && reading < 1<<62 && (!timed || reading < at) {
			at, timed = reading, true
		}
	}
	return at, timed
}
