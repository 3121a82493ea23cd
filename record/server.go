package record

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"
	"sync/atomic"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/record/internal/classfile"
	"github.com/gcsim-project/gcsim/record/internal/instrument"
)

// What the agent asks. A request is its kind, a number, a length and that
// many bytes, padded to whole words. A reply is a length and the bytes.
const (
	// askRewrite has a loader and a class file, and gets the new one, or nothing.
	askRewrite = iota + 1
	// askFields has a loader and a class's name, and gets its references, or nothing if it is unknown.
	askFields
	// askProgress has the words allocated, and gets a byte if the JVM is to halt.
	askProgress
	// askFinished says that the dump is whole; its number is the Ending.
	askFinished
	// askFailed has the text of an exception.
	askFailed
	// askAbandoned says that java found no program to run.
	askAbandoned
)

// A server answers the agent.
type server struct {
	rewriter instrument.Rewriter
	progress func(allocated object.Bytes)
	// stop is called when the program need run no further.
	stop func()
	// halt ends the JVM without waiting for its shutdown hooks.
	halt atomic.Bool

	started, finished, abandoned bool
	ending                       Ending
	failure                      string
}

// serve returns when the JVM has gone.
func (s *server) serve(requests io.Reader, replies io.Writer) {
	r := bufio.NewReaderSize(requests, 1<<16)
	for {
		var head struct{ Kind, Number, Length uint32 }
		if binary.Read(r, binary.NativeEndian, &head) != nil {
			return
		}
		body := make([]byte, (int(head.Length)+3)&^3)
		if _, err := io.ReadFull(r, body); err != nil {
			return
		}
		reply := s.answer(head.Kind, head.Number, body[:head.Length])
		if _, err := replies.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(reply))), reply...)); err != nil {
			return
		}
	}
}

func (s *server) answer(kind, number uint32, body []byte) []byte {
	s.started = true
	switch kind {
	case askRewrite:
		return s.rewriter.Rewrite(instrument.Loader(number), body)
	case askFields:
		return s.fields(instrument.Loader(number), string(body))
	case askProgress:
		if s.progress != nil {
			s.progress(8 * object.Bytes(number))
		}
		if s.halt.Load() {
			return []byte{1}
		}
	case askFinished:
		if s.finished, s.ending = true, Ending(number); s.ending != Exited {
			s.stop()
		}
	case askAbandoned:
		s.abandoned = true
	case askFailed:
		s.failure = string(body)
		s.stop()
	}
	return nil
}

func (s *server) fields(loader instrument.Loader, class string) []byte {
	fields, seen := s.rewriter.References(loader, strings.ReplaceAll(class, ".", "/"))
	if !seen {
		return nil
	}
	reply := []byte{';'}
	for _, f := range fields {
		kind := "i"
		if f.Access&classfile.Static != 0 {
			kind = "s"
		}
		reply = append(reply, kind+f.Name+";"...)
	}
	return reply
}
