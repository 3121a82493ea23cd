package experiment

import (
	"fmt"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace/formats"
)

// The parameters of a JVM's heap dump override the sizes that its addresses show.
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
