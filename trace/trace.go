package trace

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
)

// A Trace is a finished program run. It does not change, and is safe for concurrent use.
//
// Tables and Summary both have a field Roots: write t.Tables.Roots for the
// names, and t.Summary.Roots for the count.
type Trace struct {
	Tables
	Summary
	// Audit has a row for each hint and site, by hint, class and site name.
	Audit []AuditRow

	spool   spool
	records fingerprint
	file    string // the binary file that it came from, if any
	// unchecked says that no Reader has yet checked all of that file's records.
	unchecked atomic.Bool
}

// Close releases the trace's memory and disk space. Its Readers must be done.
func (t *Trace) Close() error { return t.spool.close() }

func (t *Tables) className(site uint32) string { return t.Classes[t.Sites[site].Class].Name }

// Each calls visit with each batch of a new Reader, until the end or an error.
func (t *Trace) Each(ctx context.Context, visit func([]Event) error) error {
	r, err := t.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	for ctx.Err() == nil {
		batch, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(batch)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
