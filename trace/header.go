package trace

import "io"

// ReadSummary reads no more of a binary trace than its totals, which it does not check.
func ReadSummary(r io.Reader) (Summary, error) {
	var t Trace
	err := t.readHeader(r, &framer{})
	return t.Summary, err
}
