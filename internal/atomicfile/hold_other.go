//go:build !unix

package atomicfile

// hold needs no lock on Windows, where a file that is open cannot be removed.
func hold(string) (release func(), taken bool, err error) { return func() {}, false, nil }
