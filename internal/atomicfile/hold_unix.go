//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// hold locks a temporary file until release, or until the process dies. It
// reports whether another has the lock. A file system without locks gives an error.
func hold(path string) (release func(), taken bool, err error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return func() {}, errors.Is(err, os.ErrNotExist), err
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return func() { f.Close() }, errors.Is(err, syscall.EWOULDBLOCK), err
}
