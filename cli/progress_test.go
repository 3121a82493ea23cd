package cli

import (
	"strings"
	"testing"
	"time"
)

func TestALogGetsPlainLinesOnlyForLongWork(t *testing.T) {
	var log strings.Builder
	start := time.Unix(0, 0)
	m := &meter{w: &log, began: start, logged: start}
	until := func(seconds time.Duration) { m.show(start.Add(seconds * time.Second)) }

	advance, end := m.watch("building a\x1b[2J", 0)
	advance(1_500_000)
	until(4)
	until(5)
	end()
	m.count("runs", 1, 4)
	advance, end = m.watch("a under copying", 200)
	advance(50)
	until(9)
	until(10)
	until(20) // nothing is new
	until(70)
	end()
	m.count("", 0, 0)
	until(200)

	lines := strings.Split(log.String(), "\n")
	if len(lines) != 4 || !strings.HasPrefix(lines[0], "[5s] building a") || !strings.HasSuffix(lines[0], ": 1,500,000 events") || strings.ContainsAny(log.String(), "\x1b\r") ||
		lines[1] != "[10s] 1 of 4 runs; a under copying: 25%" || lines[2] != "[1m10s] 1 of 4 runs; a under copying: 25%" {
		t.Errorf("got %q", lines)
	}
}
