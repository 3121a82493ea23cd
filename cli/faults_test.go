//go:build unix

package cli

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var bigSweep = []string{"sweep", "study.yaml", "--seeds", "10", "--heap", "default,2x..6x/4", "--set", "rounds=20"}

func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}

func storedRuns(dir string) []string {
	found, _ := filepath.Glob(filepath.Join(dir, "out", storeDir, "*.json.gz"))
	return found
}

// waitFor returns once ready holds.
func waitFor(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func noTemporaryFiles(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".tmp") || filepath.Base(filepath.Dir(path)) == "spool" {
			t.Errorf("%s was left behind", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestASweepKilledAtRandomResumesToTheSameResults(t *testing.T) {
	t.Parallel()
	dir := inputs(t, "study")
	want, err := command(dir, append(bigSweep, "--no-report", "--format", "json")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		cmd := command(dir, append(bigSweep, "-o", "out")...)
		goal := min(len(storedRuns(dir))+1+random.IntN(15), 100)
		start(t, cmd)
		waitFor(t, "more runs", func() bool { return len(storedRuns(dir)) >= goal })
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	// A damaged file counts as absent.
	kept := storedRuns(dir)
	if err := os.Truncate(kept[0], 40); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"", storeDir} {
		if err := os.WriteFile(filepath.Join(dir, "out", folder, ".gcsim-KILLED.tmp"), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	before, _ := os.Stat(kept[1])
	succeed(t, command(dir, append(bigSweep, "-o", "out")...))
	if !bytes.Equal(read(t, dir, "out", "results.json"), want) {
		t.Error("the results differ from those of one plain run")
	}
	if after, _ := os.Stat(kept[1]); !os.SameFile(before, after) {
		t.Error("a finished run was made again")
	}
	noTemporaryFiles(t, dir)
}

func TestTwoSweepsMayShareAFolder(t *testing.T) {
	t.Parallel()
	dir := inputs(t, "study")
	var alone [2][]byte
	var together [2]*exec.Cmd
	for i, seeds := range []string{"2", "3"} {
		alone[i] = []byte(printed(t, command(dir, "sweep", "study.yaml", "--seeds", seeds, "--no-report", "--format", "json")))
		together[i] = command(dir, "sweep", "study.yaml", "--seeds", seeds, "-o", "out")
	}
	start(t, together[0])
	succeed(t, together[1])
	if err := together[0].Wait(); err != nil {
		t.Fatal(err)
	}
	if got := read(t, dir, "out", "results.json"); !bytes.Equal(got, alone[0]) && !bytes.Equal(got, alone[1]) {
		t.Error("the results are those of neither sweep")
	}
	succeed(t, command(dir, "report", "out", "-o", "again"))
	if !bytes.Equal(read(t, dir, "out", "report.html"), read(t, dir, "again", "report.html")) {
		t.Error("the report is not that of the results beside it")
	}
}

func TestCtrlCLeavesNothingHalfWritten(t *testing.T) {
	t.Parallel()
	dir := inputs(t, "study")
	if err := os.Mkdir(filepath.Join(dir, "spool"), 0o777); err != nil {
		t.Fatal(err)
	}
	cmd := command(dir, "sweep", "study.yaml", "--seeds", "5000", "-o", "out")
	cmd.Env = append(os.Environ(), "TMPDIR="+filepath.Join(dir, "spool"))
	start(t, cmd)
	waitFor(t, "a run", func() bool { return len(storedRuns(dir)) > 2 })
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
	if _, err := os.Stat(filepath.Join(dir, "out", "results.json")); err == nil {
		t.Error("there are results of part of the grid")
	}
	noTemporaryFiles(t, dir)
}

func TestCtrlCEndsAWaitForStandardInput(t *testing.T) {
	t.Parallel()
	cmd := command(t.TempDir(), "run", "-")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	// More than a pipe holds, so the command is reading by the time that this returns.
	if _, err := stdin.Write([]byte("gcsim-trace 1\n" + strings.Repeat("work 1us\n", 20_000))); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}

func TestAClosedPipeIsQuietAndLosesNoResults(t *testing.T) {
	t.Parallel()
	dir := inputs(t, "study")
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	out.Close()
	var stderr strings.Builder
	cmd := command(dir, "run", "tiny.txt", "-c", "copying", "-o", "out")
	cmd.Stdout, cmd.Stderr = in, &stderr
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != exitClosedPipe || stderr.Len() > 0 {
		t.Errorf("it ended with %v: %s", cmd.ProcessState, &stderr)
	}
	succeed(t, command(dir, "report", "out", "--no-report"))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	var stderr strings.Builder
	if status := Run(t.Context(), []string{"list"}, nil, fullDisk{}, &stderr); status != 2 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("status %d: %s", status, &stderr)
	}
}

// A limit on the size of files stands in for a disk that fills up in the middle of one.
func TestAFullDiskKeepsTheOldResultsAndBaseline(t *testing.T) {
	t.Parallel()
	dir := inputs(t, "study")
	for file, line := range map[string]string{
		"out/results.json": "gcsim run tiny.txt -o out",
		"base.json":        "gcsim check study.yaml --baseline base.json --update --no-report",
	} {
		shell := func(script string) *exec.Cmd {
			cmd := exec.Command("sh", "-c", script)
			cmd.Dir = dir
			return cmd
		}
		succeed(t, shell(line))
		before := read(t, dir, file)
		cmd := shell("trap '' XFSZ; ulimit -f 4; exec " + line + " --seeds 3")
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), file+": cannot write") {
			t.Errorf("%s: it ended with %v: %s", line, cmd.ProcessState, out)
		}
		if !bytes.Equal(read(t, dir, file), before) {
			t.Errorf("%s was damaged", file)
		}
	}
	noTemporaryFiles(t, dir)
}

func TestAFileOnRedirectedOutputKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("sh", "-c", "echo earlier > log; gcsim run tiny.txt -c copying --no-report --pauses /dev/stdout >> log")
	cmd.Dir = inputs(t, "study")
	succeed(t, cmd)
	if log := string(read(t, cmd.Dir, "log")); !strings.HasPrefix(log, "earlier\nevent,") || !strings.Contains(log, "Findings") {
		t.Errorf("got %s", log)
	}
}
