package experiment

import (
	"fmt"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/formats"
)

// A JVM's heap dump does not record how large its headers and references were,
// so those are its parameters.
var dumpParams = []string{"jvm-header", "jvm-reference"}

const maxDumpParam = 64

func dumpLoader(params map[string]string) (l formats.Loader, err error) {
	for i, size := range []*object.Bytes{&l.JVMHeader, &l.JVMReference} {
		text, given := params[dumpParams[i]]
		if !given {
			continue
		}
		if *size, err = object.ParseBytes(text); err != nil || *size < 1 || *size > maxDumpParam {
			return l, fmt.Errorf("%s: %q is not a size from 1 to %d bytes", dumpParams[i], text, maxDumpParam)
		}
	}
	return l, nil
}
