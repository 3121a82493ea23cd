package trace

import "io"

// A streamedFile is a binary file that takes a trace's blocks as they are made.
type streamedFile struct {
	w       io.Writer
	summary *Summary // the Builder's
	started bool
}

// begin writes the start of the file, as late as it can so that the runtime is known.
func (s *streamedFile) begin(f *framer) error {
	if s.started {
		return nil
	}
	s.started = true
	return f.start(s.w, binaryHeader{Summary: Summary{Runtime: s.summary.Runtime}})
}

func (s *streamedFile) block(f *framer, records int, content []byte, how packing) error {
	if err := s.begin(f); err != nil {
		return err
	}
	return f.write(s.w, records, content, how)
}

func (s *streamedFile) end(f *framer, t *Trace) error {
	if err := s.begin(f); err != nil {
		return err
	}
	if err := f.writeHeader(s.w, t.header()); err != nil {
		return err
	}
	return f.write(s.w, 0, nil, unpacked)
}

// deliver finishes writing a trace to the Builder's Output, and leaves it closed.
func (b *Builder) deliver(t *Trace) error {
	defer t.Close()
	if b.encoder.file == nil {
		return t.WriteBinary(b.out)
	}
	return b.encoder.file.end(&b.encoder.frames, t)
}
