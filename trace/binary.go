package trace

import (
	"cmp"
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

// latestVersion is that of both formats. Text is written in the first version that can hold the trace.
const latestVersion = 2

// A binary file is BinaryMagic, a 32-bit version, a frame with this in JSON,
// the blocks, and an empty frame. A file that was written as it was built starts with
// a header that has only the runtime, and has the whole one after its blocks.
type binaryHeader struct {
	Tables  Tables
	Summary Summary
	Audit   []AuditRow
	Records fingerprint
}

// WriteBinary writes the trace in the compact format that ReadBinary reads.
func (t *Trace) WriteBinary(w io.Writer) error {
	if err := t.Check(context.Background()); err != nil {
		return err
	}
	blocks, err := t.spool.open()
	if err != nil {
		return err
	}
	var in, out framer
	for err = out.start(w, t.header()); err == nil; {
		var records int
		if records, err = in.read(blocks, longestBlock); errors.Is(err, io.EOF) {
			return out.write(w, 0, nil, unpacked)
		} else if err != nil {
			return err
		}
		if in.packing() != unpacked {
			err = out.forward(w, &in)
		} else {
			err = out.write(w, records, in.buf[frameHeader:], inMinLZ)
		}
	}
	return err
}

func (t *Trace) header() binaryHeader { return binaryHeader{t.Tables, t.Summary, t.Audit, t.records} }

// start writes all that comes before the blocks.
func (f *framer) start(w io.Writer, h binaryHeader) error {
	if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte(BinaryMagic), latestVersion)); err != nil {
		return err
	}
	return f.writeHeader(w, h)
}

func (f *framer) writeHeader(w io.Writer, h binaryHeader) error {
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	if len(text) < 16<<10 { // not worth the start of a packer
		return f.write(w, 0, text, unpacked)
	}
	return f.write(w, 0, text, inZstd)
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

// ReadRuntime reads no more of a binary trace than its start, which says what the program ran on.
func ReadRuntime(r io.Reader) (Runtime, error) {
	var t Trace
	err := t.readHeader(r, &framer{})
	return t.Runtime, err
}

func (t *Trace) readBinary(ctx context.Context, r io.Reader) error {
	var in, out framer
	if err := t.readHeader(r, &in); err != nil {
		return err
	}
	var records int64
	for ctx.Err() == nil {
		n, err := in.read(r, longestTables)
		switch {
		case errors.Is(err, io.EOF):
			return errCut
		case err != nil:
			return err
		case n == 0 && len(in.buf) > frameHeader: // the whole header, after the blocks
			if err := t.takeHeader(&in); err != nil {
				return err
			}
			continue
		case n > longestBlock || len(in.buf) > frameHeader+longestBlock:
			return errNonsense
		case n == 0:
			if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
				return cmp.Or(err, fmt.Errorf("%w: there are bytes after its end", errNonsense))
			}
			return t.checkHeader(records)
		}
		records += int64(n)
		if err := out.forward(&t.spool, &in); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *Trace) readHeader(r io.Reader, in *framer) error {
	var start [len(BinaryMagic) + 4]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return errCut
	}
	if string(start[:len(BinaryMagic)]) != BinaryMagic {
		return fmt.Errorf("%w: it does not start as one (was it copied as text?)", errNonsense)
	}
	if err := checkVersion(uint64(binary.LittleEndian.Uint32(start[len(BinaryMagic):]))); err != nil {
		return err
	}
	if _, err := in.read(r, longestTables); errors.Is(err, io.EOF) {
		return errCut
	} else if err != nil {
		return err
	}
	return t.takeHeader(in)
}

// takeHeader sets the tables and totals from the frame that was just read.
func (t *Trace) takeHeader(in *framer) error {
	text, err := in.content(nil, tablesUnpacker)
	if err != nil {
		return err
	}
	var h binaryHeader
	if err := json.Unmarshal(text, &h); err != nil {
		return fmt.Errorf("%w: %w", errNonsense, err)
	}
	t.Tables, t.Summary, t.Audit, t.records = h.Tables, h.Summary, h.Audit, h.Records
	return nil
}

func checkVersion(version uint64) error {
	switch {
	case version > latestVersion:
		return fmt.Errorf("the trace has format version %d, which is newer than this gcsim reads (%d): upgrade gcsim", version, latestVersion)
	case version == 0:
		return errors.New("there is no trace format version 0")
	}
	return nil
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
		s.IDs > MaxLiveObjects+1 || int(s.Roots) != len(t.Tables.Roots) || s.AllocatedSlots < 0 || s.Hints > object.AllHints ||
		!ascending(0, s.SnapshotEvents, s.Events) || s.From != "" && !slices.Contains(t.Names, s.From) {
		return fmt.Errorf("%w: its summary makes no sense", errNonsense)
	}
	return nil
}

func ascending[T ~int64](values ...T) bool { return slices.IsSorted(values) }
