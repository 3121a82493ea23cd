package formats

import (
	"context"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/trace"
)

var runtimeLine = lazy.Regexp(`(?im)^[ \t]*#gcsim:[ \t]+runtime[ \t]+(jvm|go)\b`)

// Runtime tells from the start of a trace's file what its program ran on. It is empty
// if the start does not say, or is spoilt, which is for Load to report.
func Runtime(ctx context.Context, path string) trace.Runtime {
	s, err := openFile(ctx, path)
	if err != nil {
		return ""
	}
	defer s.close()
	switch s.format {
	case HPROF:
		return trace.JVM
	case Binary:
		runtime, _ := trace.ReadRuntime(s)
		return runtime
	case Text:
		head, _ := s.Peek(headLength)
		if m := runtimeLine().FindSubmatch(input.Decoded(head)); m != nil {
			return trace.Runtime(strings.ToLower(string(m[1])))
		}
	}
	return ""
}
