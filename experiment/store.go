package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/cespare/xxhash/v2"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
)

// version is set by the linker in a release.
var version string

// Version returns the version of gcsim in this program, which may be a plug-in's.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/gcsim-project/gcsim" && m.Version != "" {
				return m.Version
			}
		}
	}
	if version == "" {
		return "(devel)"
	}
	return version
}

// buildDigest tells this program from every other build. A version would not:
// a collector under development changes while its version stays.
var buildDigest = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return digestFile(path)
})

func digestFile(path string) (string, error) {
	f, err := input.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := xxhash.New() // SHA-256 would take as long as importing the file does
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

// digest names plain values by their content.
func digest(values ...any) string {
	h := sha256.New()
	if err := json.NewEncoder(h).Encode(values); err != nil {
		panic(err) // no caller passes what JSON cannot hold
	}
	return shortHex(h.Sum(nil))
}

func shortHex(sum []byte) string { return hex.EncodeToString(sum[:16]) }

// A Store is a folder of finished runs, each in a file that is named for all
// that determines it, this build of gcsim included. So nothing in it is ever
// stale, and any number of processes may share it. A nil Store keeps nothing.
type Store struct{ dir, build string }

// OpenStore opens the store in dir, which it makes if need be.
func OpenStore(dir string) (*Store, error) {
	build, err := buildDigest()
	if err != nil {
		return nil, fmt.Errorf("identifying this build of gcsim: %w", err)
	}
	return &Store{dir, build}, os.MkdirAll(dir, 0o777)
}

func (s *Store) path(key string) string {
	return filepath.Join(s.dir, digest(s.build, key)+".json.gz")
}

// load returns nil for what is absent, or damaged, as by a power cut: gzip has a checksum.
func load[T any](s *Store, key string) *T {
	if s == nil {
		return nil
	}
	f, err := os.Open(s.path(key))
	if err != nil {
		return nil
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		return nil
	}
	var value *T
	if text, err := io.ReadAll(z); err != nil || json.Unmarshal(text, &value) != nil {
		return nil
	}
	return value
}

func save[T any](s *Store, key string, value *T) error {
	if s == nil {
		return nil
	}
	return atomicfile.Write(s.path(key), func(w io.Writer) error {
		z := gzip.NewWriter(w)
		if err := json.NewEncoder(z).Encode(value); err != nil {
			return err
		}
		return z.Close()
	})
}
