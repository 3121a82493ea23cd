package trace

import "io"

// ReadSummary reads no more of a binary trace than the totals at its start, which it does not check. Only Runtime is always there.
func ReadSummary(r io.Reader) (Summary, error) {
	var t Trace
	err := t.readHeader(r, &framer{})
	return t.Summary, err
}
