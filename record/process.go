package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// grace is how long a program that is told to end has for its shutdown hooks.
const grace = 5 * time.Second

func (j *jdk) command(jar string, line *commandLine, o Options) *exec.Cmd {
	agent := []string{"--patch-module=java.base=" + jar, "-javaagent:" + jar + "=" + agentArguments(line, o.Limit)}
	cmd := exec.Command(j.java, slices.Concat(recordingOptions(j.feature), agentModules, agent, line.args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = o.Stdin, o.Stdout, o.Stderr
	cmd.Env = append(os.Environ(), line.variables...)
	cmd.WaitDelay = time.Second // a process that it started may keep its streams open
	return cmd
}

// run serves the JVM until it has ended.
func (r *Recording) run(ctx context.Context, cmd *exec.Cmd, s *server) error {
	requests, theirRequests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer requests.Close()
	theirReplies, replies, err := os.Pipe()
	if err != nil {
		return errors.Join(err, theirRequests.Close())
	}
	defer replies.Close()
	cmd.ExtraFiles = []*os.File{r.dump, theirRequests, theirReplies}
	if err := errors.Join(cmd.Start(), theirRequests.Close(), theirReplies.Close()); err != nil {
		return fmt.Errorf("cannot run %s: %w", cmd.Path, err)
	}
	s.stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
		time.AfterFunc(grace, func() { s.halt.Store(true) })
	})
	defer context.AfterFunc(ctx, s.stop)()
	served := make(chan struct{})
	go func() {
		s.serve(requests, replies)
		close(served)
	}()
	if err = cmd.Wait(); cmd.ProcessState == nil {
		return err
	}
	requests.Close() // the JVM has waited for each answer, so nothing is lost
	<-served
	r.Status, r.Ending = exitStatus(cmd.ProcessState), s.ending
	if ctx.Err() != nil && r.Ending == Exited {
		r.Ending = Interrupted
	}
	return s.outcome(cmd.ProcessState)
}

// exitStatus is as a shell gives it.
func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// outcome says why there is no recording, if there is none.
func (s *server) outcome(state *os.ProcessState) error {
	if text, isIO := strings.CutPrefix(s.failure, "java.io.IOException: "); isIO {
		return errTemporary(errors.New(text))
	}
	switch {
	case s.failure != "":
		return fmt.Errorf("the recorder failed inside the JVM: %s", s.failure)
	case s.finished:
		return nil
	case !s.started || s.abandoned:
		return ExitError{exitStatus(state), fmt.Errorf("the JVM did not start the program (%v), so there is no recording", state)}
	}
	return ExitError{exitStatus(state), fmt.Errorf("the JVM ended without shutting down (%v), so there is no recording; "+
		"if it ran out of memory, give a lower limit of allocation", state)}
}
