package record

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/object"
)

//go:embed agent/*.java
var agentSource embed.FS

const (
	oldestJDK = 17
	javacMain = "jdk.compiler/com.sun.tools.javac.Main"
	// From this version on, a virtual thread's events are those of the thread that carries it.
	carriersJDK = 19
	manifest    = "Premain-Class: java.lang.GcsimAgent\nCan-Retransform-Classes: true\n"
	needJDK     = "install a JDK, 17 or later, and put its bin folder on PATH or give the path of its java"
)

// agentModules let the agent, which is part of java.base, use other modules.
var agentModules = []string{
	"--add-modules=java.instrument,java.management", "--add-reads=java.base=java.instrument,java.management",
	"--add-exports=java.management/sun.management=java.base",
}

// optionVariables hold options that every JVM picks up.
var optionVariables = []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}

// A jdk is a java launcher, and what it says of itself.
type jdk struct {
	java    string
	version string // such as 17.0.15+6
	feature int    // such as 17
	// archive is the size of the ready-made objects with which it starts its old generation.
	archive object.Bytes
}

func findJDK(ctx context.Context, name string) (*jdk, error) {
	if base := filepath.Base(name); base != "java" {
		hint := "give the java command that it runs"
		if base == "javac" {
			hint = "for javac, write: java -m " + javacMain + " ARGS"
		} else if strings.HasSuffix(base, ".jar") {
			hint = "write: java -jar " + name
		}
		return nil, fmt.Errorf("the command to record must start with java, not %q; %s", name, hint)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("cannot run %s (%w): %s", name, errors.Unwrap(err), needJDK)
	}
	j := &jdk{java: path}
	out, err := j.tool(ctx, "-XshowSettings:properties", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseSerialGC", "-Xlog:gc*", "-version")
	found := regexp.MustCompile(`java\.runtime\.version = ((?:1\.)?(\d+)\S*)`).FindStringSubmatch(out)
	if err != nil || found == nil {
		return nil, fmt.Errorf("%s does not work as a JVM: %s\n%s", path, needJDK, out)
	}
	j.version = found[1]
	if j.feature, _ = strconv.Atoi(found[2]); j.feature < oldestJDK {
		return nil, fmt.Errorf("%s is Java %d: %s. It runs programs that were built for older versions too", path, j.feature, needJDK)
	}
	if strings.Contains(out, "java.vm.name = Eclipse OpenJ9") {
		return nil, fmt.Errorf("%s is OpenJ9, and recording needs HotSpot, as in OpenJDK", path)
	}
	if old := regexp.MustCompile(`(?i)tenured.* used (\d+)K`).FindStringSubmatch(out); old != nil {
		kibibytes, _ := strconv.Atoi(old[1])
		j.archive = object.Bytes(kibibytes) * object.KiB
	}
	return j, nil
}

// tool runs the JVM for gcsim's own purposes, without the options that are meant for the program.
func (j *jdk) tool(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, j.java, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(optionVariables, name)
	})
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// sources returns the agent as this JDK has to compile it, and a digest of both.
func (j *jdk) sources() (fs.FS, string) {
	files, digest := fstest.MapFS{}, sha256.New()
	entries, _ := agentSource.ReadDir("agent") // embedded files can always be read
	for _, e := range entries {
		text, _ := agentSource.ReadFile("agent/" + e.Name())
		if j.feature >= carriersJDK {
			text = bytes.Replace(text, []byte("currentThread(); // or its carrier"), []byte("currentCarrierThread(); //"), 1)
		}
		files[e.Name()] = &fstest.MapFile{Data: text}
		digest.Write(text)
	}
	digest.Write([]byte(j.version))
	return files, fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

// agent returns the path of the agent's jar in a folder, and compiles it if it is not there yet.
func (j *jdk) agent(ctx context.Context, folder string) (string, error) {
	sources, digest := j.sources()
	jar := filepath.Join(folder, fmt.Sprintf("agent-%d-%s.jar", j.feature, digest))
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}
	work, err := os.MkdirTemp("", "gcsim-agent-")
	if err != nil {
		return "", errTemporary(err)
	}
	defer os.RemoveAll(work)
	source, classes := filepath.Join(work, "java", "lang"), filepath.Join(work, "classes")
	err = errors.Join(os.CopyFS(source, sources), os.CopyFS(classes, fstest.MapFS{"META-INF/MANIFEST.MF": {Data: []byte(manifest)}}))
	if err != nil {
		return "", errTemporary(err)
	}
	args := slices.Concat([]string{"-XX:TieredStopAtLevel=1", "-m", javacMain,
		"-nowarn", "-XDstringConcat=inline", "--patch-module=java.base=" + work, "-d", classes}, agentModules)
	names, _ := fs.Glob(sources, "*")
	for _, name := range names {
		args = append(args, filepath.Join(source, name))
	}
	if out, err := j.tool(ctx, args...); strings.Contains(out, "jdk.compiler not found") {
		return "", fmt.Errorf("%s is a Java runtime without a compiler: %s", j.java, needJDK)
	} else if err != nil {
		return "", fmt.Errorf("JDK %s cannot compile the recorder (%w):\n%s", j.version, err, out)
	}
	return jar, atomicfile.Write(jar, func(w io.Writer) error {
		z := zip.NewWriter(w)
		return errors.Join(z.AddFS(os.DirFS(classes)), z.Close())
	})
}

func errTemporary(err error) error {
	return fmt.Errorf("cannot write to the temporary folder %s (TMPDIR chooses another): %w", os.TempDir(), err)
}
