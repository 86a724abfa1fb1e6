//go:build linux || darwin

package cli

import (
	"bytes"
	"encoding/csv"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestAsClew is the command line itself, in the processes that start makes.
func TestAsClew(t *testing.T) {
	limit, isChild := os.LookupEnv("CLEW_TEST_FILE_BYTES")
	if !isChild {
		return
	}
	if n, _ := strconv.ParseUint(limit, 10, 64); n > 0 {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: n, Max: n}))
	}
	restartWithOneArena() // with the test binary's own arguments
	os.Args, commands = append(os.Args[:1], flag.Args()...), append(commands, newDeafCommand)
	Main()
}

type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
	ended          chan struct{}
}

// start runs the command line in a process whose writes fail past fileBytes of a file, unless that is 0.
func start(t *testing.T, fileBytes int, args ...string) *process {
	self, err := os.Executable()
	require.NoError(t, err)
	return startCommand(t, exec.CommandContext(t.Context(), self, append([]string{"-test.run=^TestAsClew$", "--"}, args...)...), fileBytes)
}

// startCommand is start for a command that runs TestAsClew in a way of its own.
func startCommand(t *testing.T, cmd *exec.Cmd, fileBytes int) *process {
	p := &process{Cmd: cmd, ended: make(chan struct{})}
	p.Env, p.Stdout, p.Stderr = append(p.Environ(), "CLEW_TEST_FILE_BYTES="+strconv.Itoa(fileBytes)), &p.stdout, &p.stderr
	require.NoError(t, p.Start())
	go func() {
		_ = p.Wait() // ProcessState has the outcome
		close(p.ended)
	}()
	return p
}

// await returns when the moment has come, or the process has ended.
func (p *process) await(moment func() bool) {
	for !moment() {
		select {
		case <-p.ended:
			return
		case <-time.After(200 * time.Microsecond):
		}
	}
}

func (p *process) outcome() outcome {
	<-p.ended
	return outcome{status: p.ProcessState.ExitCode(), stdout: p.stdout.String(), stderr: p.stderr.String()}
}

func exists(pattern string) func() bool {
	return func() bool {
		found, _ := filepath.Glob(pattern)
		return len(found) > 0
	}
}

func hasRows(dir string, n int) func() bool {
	return func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "metrics.csv"))
		return bytes.Count(text, []byte("\n")) > n
	}
}

// A runResult is what a run has left, but for its speed.
type runResult struct {
	policy, best []byte
	rows         [][]string
	eventBytes   int // a record has one length, whatever its time
}

func resultIn(t *testing.T, dir string) (r runResult) {
	read := func(name string) []byte {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return data
	}
	var err error
	r.rows, err = csv.NewReader(bytes.NewReader(read("metrics.csv"))).ReadAll()
	require.NoError(t, err)
	speed := slices.Index(r.rows[0], "steps_per_s")
	for _, row := range r.rows {
		row[speed] = ""
	}
	r.eventBytes = len(read("events.out.tfevents.0.clew"))
	r.policy, r.best = read("policy.safetensors"), read("best.safetensors")
	return r
}

func (want runResult) assertIn(t *testing.T, dir string) {
	t.Helper()
	got := resultIn(t, dir)
	assert.True(t, bytes.Equal(want.policy, got.policy), "the policy")
	assert.True(t, bytes.Equal(want.best, got.best), "the best policy")
	assert.Equal(t, want.rows, got.rows)
	assert.Equal(t, want.eventBytes, got.eventBytes)
	assert.False(t, exists(filepath.Join(dir, "*.tmp"))())
}

// inTrainingRoom moves to a new folder with cases, and returns the arguments of a run of 40 iterations.
func inTrainingRoom(t *testing.T) func(out string, more ...string) []string {
	t.Chdir(t.TempDir())
	clew(t, "phantom", "--out", "cases", "--count", "2", "--size", "40").ok(t)
	writeArrays(t, "rod.npz", rodArrays())
	writeText(t, "small.toml", "steps = 2560\n[ppo]\nenvs = 16\nrollout_steps = 4\nminibatch = 32\n[default]\npatch_size_vox = [4, 4, 4]\n")
	return func(out string, more ...string) []string {
		return append([]string{"train", "cases", "--out", out, "--config", "small.toml", "--checkpoint-every", "320", "--device", "cpu"}, more...)
	}
}

// Whichever moment a kill really lands on, the end must be the same.
func TestTrainKilledAtAnyMomentResumesBitForBit(t *testing.T) {
	training := inTrainingRoom(t)
	evaluating := []string{"--eval", "rod.npz", "--eval-every", "800"}
	clew(t, training("whole", evaluating...)...).ok(t)
	want := resultIn(t, "whole")
	require.Len(t, want.rows, 1+40)
	require.Positive(t, want.eventBytes)
	require.NotEmpty(t, want.best)

	clew(t, training("plain")...).ok(t)
	assert.True(t, bytes.Equal(want.policy, resultIn(t, "plain").policy), "evaluation changes no weight")

	for i, moment := range []func() bool{
		func() bool { return true }, exists("run"), exists("run/config.toml"), exists("run/checkpoint.clew"), hasRows("run", 7),
		func() bool { return hasRows("run", 10)() && exists("run/*.tmp")() },
		exists("run/best.safetensors"), hasRows("run", 28), hasRows("run", 40), exists("run/policy.safetensors"),
	} {
		p := start(t, 0, training("run", append(evaluating, "--resume-or-start", "--threads", strconv.Itoa(1+i%3))...)...)
		p.await(moment)
		_ = p.Process.Kill() // it may have finished
		require.LessOrEqual(t, p.outcome().status, exitOK, p.stderr.String())
	}
	clew(t, "train", "cases", "--out", "run", "--eval", "rod.npz", "--resume", "--device", "cpu").ok(t)
	want.assertIn(t, "run")
}

func TestTrainSavesOnASignalAndHoldsItsFolder(t *testing.T) {
	training := inTrainingRoom(t)
	endless := training("run", "--steps", "1000000000", "--checkpoint-every", "1000000000", "--resume-or-start")
	rows := 0
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		p := start(t, 0, endless...)
		p.await(hasRows("run", rows+1))
		clew(t, training("run")...).fails(t, exitError, "another run is writing run")
		require.NoError(t, p.Process.Signal(signal))
		o := p.outcome()
		if rows > 0 {
			assert.Contains(t, o.stderr, "resuming run from step "+strconv.Itoa(64*rows)+" of")
		}
		rows = len(resultIn(t, "run").rows) - 1
		o.fails(t, exitError, "saved run at step "+strconv.Itoa(64*rows)+" of", "interrupted")
	}
}

func TestTrainOnAFullDiskLeavesItsCheckpoint(t *testing.T) {
	training := inTrainingRoom(t)
	clew(t, training("run")...).ok(t)
	want := resultIn(t, "run")
	for _, name := range []string{"run/checkpoint.clew", "run/policy.safetensors"} {
		require.NoError(t, os.Remove(name))
	}
	// There is room for the logs and the policy, and not for a checkpoint.
	start(t, 2*len(want.policy), training("run", "--resume", "--checkpoint-every", "64")...).outcome().fails(t, exitError,
		"write run/checkpoint.clew: file too large; the checkpoint of step 2240 is intact")
	clew(t, training("run", "--resume")...).ok(t)
	want.assertIn(t, "run")
}
