package trace

import "strings"

// RememberEverySearch makes a small program work the forest as hard as a large one.
func RememberEverySearch(b *Builder) { b.short = 0 }

// CloseWindow makes the Builder look for dead cycles now.
func CloseWindow(b *Builder) { b.closeWindow() }

// OnDisk reports whether a trace has outgrown memory.
func OnDisk(t *Trace) bool { return t.spool.file != nil }

// Encode returns a block of any records.
func Encode(records []Event) []byte {
	c := new(encoder)
	for i := range records {
		c.record(&records[i])
	}
	return c.block[:c.length]
}

// OfBlock returns a trace of any block, with good checksums.
func OfBlock(block []byte, records int) *Trace {
	t := &Trace{}
	if err := new(framer).write(&t.spool, records, block, unpacked); err != nil {
		panic(err)
	}
	return t
}

// Forge returns a binary file with the header of t, and any block.
func Forge(t *Trace, block []byte, records int) string {
	forged := OfBlock(block, records)
	forged.Tables, forged.Summary = t.Tables, t.Summary
	var file strings.Builder
	if err := forged.WriteBinary(&file); err != nil {
		panic(err)
	}
	return file.String()
}
