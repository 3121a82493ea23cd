package trace

import (
	"crypto/sha256"
	"encoding/json"
	"hash/crc32"
	"slices"

	"github.com/gcsim-project/gcsim/input"
)

// A fingerprint is two checksums of all blocks before packing. Processors
// compute both in next to no time, and 64 bits tell traces apart.
type fingerprint [2]uint32

func (f *fingerprint) add(block []byte) {
	f[0], f[1] = crc32.Update(f[0], castagnoli, block), crc32.Update(f[1], crc32.IEEETable, block)
}

// Digest identifies the program: its events and tables, but not the file or
// lines that they came from, nor its notes. A binary copy has the same one.
// It does not read the events, and is no defence against forgery.
func (t *Trace) Digest() ([]byte, error) {
	h := binaryHeader{Tables: t.Tables, Summary: t.Summary, Records: t.records}
	h.Tables.Sites, h.Tables.Requests, h.Summary.Notes = slices.Clone(t.Sites), slices.Clone(t.Requests), nil
	for i := range h.Tables.Sites {
		h.Tables.Sites[i].Origin = input.Position{}
	}
	for i := range h.Tables.Requests {
		h.Tables.Requests[i].Origin = input.Position{}
	}
	sum := sha256.New()
	err := json.NewEncoder(sum).Encode(h)
	return sum.Sum(nil), err
}
