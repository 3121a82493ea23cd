package object

import (
	"strings"
	"testing"
)

func TestSizesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]Bytes{
		"0": 0, "4096": 4096, "64B": 64, "64MB": 64e6, "64 mb": 64e6, "64 MiB": 64 * MiB, " 1.5gib ": 1536 * MiB,
		"1_000_000": 1e6, "1e6": 1e6, "2.5e3kB": 25e5, "64\u00a0KiB": 64 * KiB, "9007199254740993": 1<<53 + 1,
	} {
		if got, err := ParseBytes(text); got != want || err != nil {
			t.Errorf("%q is %d (%v), want %d", text, got, err, want)
		}
		if back, err := ParseBytes(want.Exact()); back != want || err != nil {
			t.Errorf("%d is written %q", want, want.Exact())
		}
	}
	for text, want := range map[string]string{
		"64M": "ambiguous", "1,5MB": "not a size", "-1": "not a size", "1.5": "not a size", "": "not a size", "1e99": "too large", "4ms": "not a size",
	} {
		if _, err := ParseBytes(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]Nanos{"0": 0, "2us": 2000, "2\u00b5s": 2000, "2\u03bcs": 2000, "2 US": 2000, "0.1ms": 1e5, "1.5s": 15e8, "1min": 6e10} {
		if got, err := ParseNanos(text); got != want || err != nil {
			t.Errorf("%q is %d (%v), want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"2", "2m", "-1ms", "1e30s"} {
		if got, err := ParseNanos(text); err == nil {
			t.Errorf("%q is taken as %d", text, got)
		}
	}
}

func TestFiguresRoundToThreeDigits(t *testing.T) {
	for want, got := range map[string]string{
		"999 B": Bytes(999).String(), "1.50 KiB": Bytes(1536).String(), "1.00 MiB": (MiB - 1).String(),
		"10.0 µs": Nanos(9996).String(), "1.00 ms": Nanos(999_700).String(), "123 s": (123 * Second).String(),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPragmasNestAndContradict(t *testing.T) {
	outer, _ := ParsePragmas("No-Delay", "tardy", "local")
	inner, _ := ParsePragmas("delay", "timely")
	if got, want := inner.Within(outer.Within(0)), Local|Pragma(Timely|Tardy); got != want {
		t.Errorf("in force: %b, want %b", got, want)
	}
	for names, want := range map[string]string{"delay no-delay": "contradicts", "immortal timely": "contradicts", "locl": `did you mean "local"`} {
		if _, err := ParsePragmas(strings.Fields(names)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", names, err, want)
		}
	}
}
