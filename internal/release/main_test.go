package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"reflect"
	"testing"
	"testing/fstest"
)

func TestArchivesHoldTheProgramAndTheManualInOneFolder(t *testing.T) {
	source := fstest.MapFS{"LICENSE": {Data: []byte("MIT")}, "docs/a.md": {Data: []byte("A")}, "docs/a_test.go": {}}
	files, err := gather(source, []string{"LICENSE", "docs"})
	if err != nil {
		t.Fatal(err)
	}
	files = append(files, file{"gcsim", 0o755, []byte("program")})
	want := []file{{"top/LICENSE", 0o644, []byte("MIT")}, {"top/docs/a.md", 0o644, []byte("A")}, {"top/gcsim", 0o755, []byte("program")}}

	var tarred, zipped bytes.Buffer
	if errTar, errZip := packTar(&tarred, "top", files), packZip(&zipped, "top", files); errTar != nil || errZip != nil {
		t.Fatal(errTar, errZip)
	}
	plain, err := gzip.NewReader(&tarred)
	if err != nil {
		t.Fatal(err)
	}
	var got []file
	for r := tar.NewReader(plain); ; {
		h, err := r.Next()
		if err != nil {
			break
		}
		data, _ := io.ReadAll(r)
		got = append(got, file{h.Name, fs.FileMode(h.Mode), data})
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the tar holds %v, want %v", got, want)
	}

	z, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	if err != nil {
		t.Fatal(err)
	}
	got = nil
	for _, f := range z.File {
		data, _ := fs.ReadFile(z, f.Name)
		got = append(got, file{f.Name, f.Mode(), data})
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the zip holds %v, want %v", got, want)
	}
}

func TestAMissingPartOfTheManualStopsTheRelease(t *testing.T) {
	if _, err := gather(fstest.MapFS{}, []string{"README.md"}); err == nil {
		t.Error("no error")
	}
}
