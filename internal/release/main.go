// Command release builds gcsim's release archives, from the top of a checkout:
//
//	go run ./internal/release --version v1.0.0
//
// The same source and version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/internal/atomicfile"
)

const module = "github.com/gcsim-project/gcsim"

var (
	allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	// shipped is what goes beside the program.
	shipped = []string{"README.md", "LICENSE", "docs", "schemas"}
	// stamp is every file's time: the earliest that zip can hold.
	stamp = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
)

func main() {
	version := pflag.String("version", "", "the version, such as v1.0.0")
	out := pflag.StringP("out", "o", "dist", "the folder for the archives")
	targets := pflag.StringSlice("targets", allTargets, "systems and architectures")
	pflag.Parse()
	if err := release(*version, *out, *targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, targets []string) error {
	if !regexp.MustCompile(`^v\d[\w.+-]*$`).MatchString(version) {
		return errors.New("give a version, as in --version v1.0.0")
	}
	files, err := gather(os.DirFS("."), shipped)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		program, err := build(version, system, arch)
		if err != nil {
			return fmt.Errorf("building for %s: %w", target, err)
		}
		folder := fmt.Sprintf("gcsim-%s-%s-%s", version, system, arch)
		name, pack := folder+".tar.gz", packTar
		if system == "windows" {
			name, pack, program.name = folder+".zip", packZip, program.name+".exe"
		}
		sum := sha256.New()
		err = atomicfile.Write(filepath.Join(out, name), func(w io.Writer) error {
			return pack(io.MultiWriter(w, sum), folder, append([]file{program}, files...))
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sum.Sum(nil), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func gather(source fs.FS, roots []string) (files []file, err error) {
	for _, root := range roots {
		err = errors.Join(err, fs.WalkDir(source, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, ".go") {
				return err
			}
			data, err := fs.ReadFile(source, name)
			files = append(files, file{name, 0o644, data})
			return err
		}))
	}
	return files, err
}

func build(version, system, arch string) (file, error) {
	dir, err := os.MkdirTemp("", "gcsim-release-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "gcsim")
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X "+module+"/experiment.version="+version, "-o", path, module+"/cmd/gcsim")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return file{}, err
	}
	data, err := os.ReadFile(path)
	return file{"gcsim", 0o755, data}, err
}

func packTar(w io.Writer, folder string, files []file) error {
	z := gzip.NewWriter(w)
	archive := tar.NewWriter(z)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), z.Close())
}

func packZip(w io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
