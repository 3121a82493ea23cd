//go:build linux

package cli

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gcsim-project/gcsim/internal/testenv"
)

const slurmConf = `ClusterName=gcsim
SlurmctldHost=%[2]s(127.0.0.1)
SlurmctldPort=%[4]d
SlurmdPort=%[5]d
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=%[3]s
SlurmdUser=%[3]s
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=%[1]s/munge.socket
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/spool
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=2
NodeName=%[2]s NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=ALL Default=YES State=UP
`

// startSlurm runs a private one-node Slurm on the loopback address until the
// test ends, and returns the environment that reaches it.
func startSlurm(t *testing.T) []string {
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch", "sinfo"} {
		testenv.Program(t, program)
	}
	host, _ := os.Hostname()
	// Slurm's daemons listen at the address of the host's name, whatever they are told.
	if addresses, _ := net.LookupIP(host); len(addresses) == 0 || slices.ContainsFunc(addresses, func(ip net.IP) bool { return !ip.IsLoopback() }) {
		testenv.Missing(t, "a host name that resolves to a loopback address")
	}
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "slurm") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	in := func(name string) string { return filepath.Join(dir, name) }
	short, _, _ := strings.Cut(host, ".")
	ports := freePorts(t)
	for name, text := range map[string]string{"slurm.conf": fmt.Sprintf(slurmConf, dir, short, me.Username, ports[0], ports[1]), "munge.key": rand.Text() + rand.Text()} {
		if err := os.WriteFile(in(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := append(os.Environ(), "SLURM_CONF="+in("slurm.conf"))
	daemon := func(name string, args ...string) {
		var log bytes.Buffer
		cmd := exec.Command(name, args...)
		cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, dir, &log, &log, time.Second
		start(t, cmd)
		t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
			if _ = cmd.Wait(); t.Failed() {
				t.Logf("%s:\n%s", name, &log)
			}
		})
	}
	daemon("munged", "--foreground", "--force", "--socket="+in("munge.socket"), "--key-file="+in("munge.key"), "--pid-file="+in("munge.pid"), "--seed-file="+in("munge.seed"))
	waitFor(t, "munged", func() bool { _, err := os.Stat(in("munge.socket")); return err == nil })
	daemon("slurmctld", "-D")
	daemon("slurmd", "-D")
	waitFor(t, "the node", func() bool {
		time.Sleep(100 * time.Millisecond)
		cmd := exec.Command("sinfo", "--noheader", "--format=%T")
		cmd.Env = env
		out, _ := cmd.Output()
		return strings.TrimSpace(string(out)) == "idle"
	})
	return env
}

func freePorts(t *testing.T) (ports [2]int) {
	for i := range ports {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		ports[i] = l.Addr().(*net.TCPAddr).Port
	}
	return ports
}

func TestSlurmGivesThePlainResultsAndRunsOnlyWhatFailedAgain(t *testing.T) {
	t.Parallel()
	env := startSlurm(t)
	dir := inputs(t, "it's a $(folder) of 100%a")
	sweep := func() *exec.Cmd {
		cmd := command(dir, "sweep", "study.yaml", "--slurm", "--shards", "3", "--sbatch=--time=5", "--sbatch=--array=%2", "-o", "o;u t")
		cmd.Env = append(slices.Clip(env), "SQUEUE_PARTITION=other", "SQUEUE_STATES=failed")
		return cmd
	}
	want := printed(t, command(dir, "sweep", "study.yaml", "--no-report", "--format", "json"))
	submits := func(cmd *exec.Cmd, shards int) {
		t.Helper()
		out := succeed(t, cmd)
		submitted := 0
		for line := range strings.Lines(out) {
			n := 0
			_, _ = fmt.Sscanf(line, "Submitted %d of 3", &n)
			submitted += n
		}
		if submitted != shards {
			t.Errorf("want %d shards submitted:\n%s", shards, out)
		}
		if string(read(t, dir, "o;u t", "results.json")) != want {
			t.Error("the results differ from those of one plain run")
		}
	}
	submits(sweep(), 3)
	submits(sweep(), 0)

	// A folder in the place of its file makes shard 1 fail.
	entries, err := os.ReadDir(filepath.Join(dir, "o;u t", "shards"))
	if err != nil {
		t.Fatal(err)
	}
	shard := filepath.Join(dir, "o;u t", "shards", entries[1].Name())
	if errRemove, errMake := os.Remove(shard), os.Mkdir(shard, 0o777); errRemove != nil || errMake != nil {
		t.Fatal(errRemove, errMake)
	}
	if out, err := sweep().CombinedOutput(); err == nil || !strings.Contains(string(out), "did not finish: 1.") || !strings.Contains(string(out), "is a directory") {
		t.Errorf("want shard 1 named, with its log; got %v:\n%s", err, out)
	}
	if err := os.Remove(shard); err != nil {
		t.Fatal(err)
	}
	submits(sweep(), 1)
}
