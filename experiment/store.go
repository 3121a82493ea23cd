package experiment

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"

	"github.com/gcsim-project/gcsim/internal/atomicfile"
)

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
