package trace

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// BinaryMagic starts every binary trace. A copy that changes line ends spoils it.
const BinaryMagic = "\x89gct\r\n\x1a\n"

const binaryVersion = 1

// A binary file is BinaryMagic, a 32-bit version, a frame with this in JSON, and the spool.
type binaryHeader struct {
	Tables  Tables
	Summary Summary
	Audit   []AuditRow
	Length  int64 // of the spool
}

// WriteBinary writes the trace in the compact format that ReadBinary reads.
func (t *Trace) WriteBinary(w io.Writer) error {
	if t.unchecked.Load() {
		if err := t.each(context.Background(), func([]Event) error { return nil }); err != nil {
			return err
		}
	}
	blocks, err := t.spool.open()
	if err != nil {
		return err
	}
	header, err := json.Marshal(binaryHeader{t.Tables, t.Summary, t.Audit, t.spool.size})
	if err != nil {
		return err
	}
	if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte(BinaryMagic), binaryVersion)); err != nil {
		return err
	}
	if err := new(framer).write(w, 0, header); err != nil {
		return err
	}
	_, err = io.Copy(w, blocks)
	return err
}

// ReadBinary reads all of a binary trace, and refuses one that is cut,
// corrupted or of a newer version. Errors start with name.
func ReadBinary(ctx context.Context, r io.Reader, name string, opts Options) (*Trace, error) {
	t := &Trace{file: name}
	t.unchecked.Store(true)
	if err := t.readBinary(ctx, r); err != nil {
		t.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, &input.Error{Position: input.Position{File: name}, Err: err}
	}
	if !opts.rewrites() {
		return t, nil
	}
	defer t.Close()
	opts.Context = ctx
	return Rebuild(t, opts)
}

func (t *Trace) readBinary(ctx context.Context, r io.Reader) error {
	h, err := readHeader(r)
	if err != nil {
		return err
	}
	t.Tables, t.Summary, t.Audit = h.Tables, h.Summary, h.Audit
	var frames framer
	var records int64
	for ctx.Err() == nil {
		n, _, err := frames.read(r, longestBlock)
		switch {
		case t.spool.size >= h.Length && errors.Is(err, io.EOF):
			return t.checkHeader(records)
		case t.spool.size >= h.Length:
			return fmt.Errorf("%w: there are bytes after its end", errNonsense)
		case errors.Is(err, io.EOF):
			return errCut
		case err != nil:
			return err
		case n > longestBlock:
			return errNonsense
		}
		records += int64(n)
		if _, err := t.spool.Write(frames.buf); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func readHeader(r io.Reader) (h binaryHeader, err error) {
	var start [len(BinaryMagic) + 4]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return h, errCut
	}
	if string(start[:len(BinaryMagic)]) != BinaryMagic {
		return h, fmt.Errorf("%w: it does not start as one (was it copied as text?)", errNonsense)
	}
	if v := binary.LittleEndian.Uint32(start[len(BinaryMagic):]); v != binaryVersion {
		return h, versionError(int64(v), binaryVersion)
	}
	_, packed, err := new(framer).read(r, longestTables)
	if errors.Is(err, io.EOF) {
		return h, errCut
	} else if err != nil {
		return h, err
	}
	text, err := tablesUnpacker().DecodeAll(packed, nil)
	if err == nil {
		err = json.Unmarshal(text, &h)
	}
	if err != nil {
		return h, fmt.Errorf("%w: %w", errNonsense, err)
	}
	return h, nil
}

func versionError(version, known int64) error {
	if version > known {
		return fmt.Errorf("the trace has format version %d, which is newer than this gcsim reads (%d): upgrade gcsim", version, known)
	}
	return fmt.Errorf("there is no trace format version %d", version)
}

// checkHeader holds the tables to the Builder's rules, and bounds the figures that size a replay's arrays.
func (t *Trace) checkHeader(records int64) error {
	b := NewBuilder(Options{})
	defer b.Close()
	b.Pos.File = "its tables"
	if b.redeclare(t); b.err != nil {
		return fmt.Errorf("%w: %s", errNonsense, b.err.Error())
	}
	s := &t.Summary
	if !ascending(0, s.LiveObjectsEnd, s.LiveObjectsMax, int64(s.IDs)-1, s.AllocatedObjects, s.Events, records) ||
		!ascending(0, s.LiveBytesEnd, s.LiveBytesMax, s.AllocatedBytes, MaxTotalBytes) || !ascending(0, s.Work, MaxWork) ||
		s.IDs > MaxLiveObjects+1 || int(s.Roots) != len(t.Tables.Roots) || s.AllocatedSlots < 0 || s.Hints > object.AllHints {
		return fmt.Errorf("%w: its summary makes no sense", errNonsense)
	}
	return nil
}

func ascending[T ~int64](values ...T) bool { return slices.IsSorted(values) }
