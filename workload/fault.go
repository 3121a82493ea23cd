package workload

import (
	"fmt"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
)

type node = yamlfile.Node

// A fault unwinds the compiler or the machine to catch. Compiled steps thus
// return no errors, and pay nothing for them.
type fault struct{ err error }

func failf(n *node, format string, args ...any) { check(n, fmt.Errorf(format, args...)) }

func check(n *node, err error) {
	if err != nil {
		panic(fault{n.Wrap(err)})
	}
}

// catch runs f, and returns the error of a fault in it.
func catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			err = r.err
		default:
			panic(r)
		}
	}()
	f()
	return nil
}
