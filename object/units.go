package object

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/internal/lazy"
)

// Bytes is a size in the simulated heap.
type Bytes int64

// Binary units, and the largest object that a trace may hold.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
	MaxSize
)

// Nanos is simulated time, in nanoseconds.
type Nanos int64

// Units of simulated time.
const (
	Microsecond Nanos = 1000
	Millisecond       = 1000 * Microsecond
	Second            = 1000 * Millisecond
)

var (
	byteUnits = map[string]int64{
		"": 1, "b": 1, "byte": 1, "bytes": 1,
		"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "pb": 1e15,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40, "pib": 1 << 50,
	}
	// The micro sign and the Greek mu look alike, and keyboards differ.
	timeUnits = map[string]int64{"ns": 1, "us": 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, "ms": 1e6, "s": 1e9, "min": 60e9, "h": 3600e9}
	// The exponent is short so that a typo cannot ask for a million digits.
	quantity = lazy.Regexp(`^\+?((?:\d[\d_]{0,40}\.?\d{0,40}|\.\d{1,40})(?:e[+-]?\d{1,3})?)[\s\p{Zs}]*(\pL*)$`)
)

// split parts a quantity into its exact number and its unit, in lower case.
func split(s string) (number *big.Rat, unit string, ok bool) {
	m := quantity().FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if m == nil {
		return nil, "", false
	}
	number, ok = new(big.Rat).SetString(strings.ReplaceAll(m[1], "_", ""))
	return number, m[2], ok
}

// scale multiplies exactly, then rounds down.
func scale(s string, number *big.Rat, unit int64) (int64, error) {
	n := new(big.Int).Mul(number.Num(), big.NewInt(unit))
	if n.Quo(n, number.Denom()); !n.IsInt64() {
		return 0, fmt.Errorf("%q is too large", s)
	}
	return n.Int64(), nil
}

// ParseCount reads a whole number, 0 or more: 1000000, 1_000_000 or 1e6.
func ParseCount(s string) (int64, error) {
	if n, err := strconv.ParseUint(s, 10, 63); err == nil {
		return int64(n), nil
	}
	number, unit, ok := split(s)
	if !ok || unit != "" || !number.IsInt() {
		return 0, fmt.Errorf("%q is not a whole number, 0 or more (write 1000, 1_000 or 1e3)", s)
	}
	return scale(s, number, 1)
}

// ParseBytes reads a size: 4096, 64MB or 1.5 GiB, in any letter case. MB is
// 1,000,000 bytes and MiB 1,048,576. A bare M is refused, as tools disagree on it.
func ParseBytes(s string) (Bytes, error) {
	if n, err := strconv.ParseUint(s, 10, 63); err == nil {
		return Bytes(n), nil
	}
	number, unit, ok := split(s)
	factor, known := byteUnits[unit]
	if _, short := byteUnits[unit+"ib"]; ok && short {
		u := strings.ToUpper(unit)
		return 0, fmt.Errorf("%q is ambiguous: write %siB for powers of 1024, or %sB for powers of 1000", s, u, u)
	}
	if !ok || !known || factor == 1 && !number.IsInt() {
		return 0, fmt.Errorf("%q is not a size (write 4096, 64KiB or 1.5GB)", s)
	}
	n, err := scale(s, number, factor)
	return Bytes(n), err
}

// ParseNanos reads a time: 250ns, 2us, 2µs, 4 ms or 1.5s. Only 0 needs no unit.
func ParseNanos(s string) (Nanos, error) {
	number, unit, ok := split(s)
	if ok && unit == "" && number.Sign() == 0 {
		return 0, nil
	}
	factor, known := timeUnits[unit]
	if !ok || !known {
		return 0, fmt.Errorf("%q is not a time (write a number and a unit: 250ns, 2us, 4ms, 1.5s)", s)
	}
	n, err := scale(s, number, factor)
	return Nanos(n), err
}

// String rounds to three digits, for people: "1.50 MiB".
func (b Bytes) String() string {
	return rounded(float64(b), 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
}

// String rounds to three digits, for people: "2.35 ms".
func (n Nanos) String() string { return rounded(float64(n), 1000, "ns", "µs", "ms", "s") }

// Exact writes the size so that ParseBytes gives it back: "4KiB".
func (b Bytes) Exact() string { return exact(int64(b), 1024, "", "KiB", "MiB", "GiB", "TiB", "PiB") }

// Exact writes the time so that ParseNanos gives it back: "2us".
func (n Nanos) Exact() string { return exact(int64(n), 1000, "ns", "us", "ms", "s") }

func rounded(v, step float64, units ...string) string {
	i := 0
	for ; math.Abs(v) >= step-0.5 && i < len(units)-1; i++ {
		v /= step
	}
	decimals := 2
	switch size := math.Abs(v); {
	case i == 0 || size >= 99.95:
		decimals = 0
	case size >= 9.995:
		decimals = 1
	}
	return strconv.FormatFloat(v, 'f', decimals, 64) + " " + units[i]
}

func exact(v, step int64, units ...string) string {
	i := 0
	for ; v != 0 && v%step == 0 && i < len(units)-1; i++ {
		v /= step
	}
	return strconv.FormatInt(v, 10) + units[i]
}
