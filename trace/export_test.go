package trace

import (
	"errors"
	"strings"
)

// SpendSearchBudget leaves a Builder as a long trace of deep graphs would.
func SpendSearchBudget(b *Builder) { b.spent = 1 << 60 }

// OnDisk reports whether a trace has outgrown memory.
func OnDisk(t *Trace) bool { return t.spool.file != nil }

// Encode returns a block of any records.
func Encode(records []Event) []byte {
	var c encoder
	if err := c.encode(records, nil); err != nil {
		panic(err)
	}
	return c.block[:c.length]
}

// Forge returns a binary file with the header of t, any block, and good checksums.
func Forge(t *Trace, block []byte, records int) string {
	forged := &Trace{Tables: t.Tables, Summary: t.Summary}
	var file strings.Builder
	if err := errors.Join(new(framer).write(&forged.spool, records, block, false), forged.WriteBinary(&file)); err != nil {
		panic(err)
	}
	return file.String()
}
