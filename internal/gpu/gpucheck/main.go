//go:build gpu

// Command check is the one command of the GPU bundle. It runs the GPU tests, the demo and the benchmarks from the
// folder it lies in, and writes a report. It exits with 1 if anything failed.
//
// It measures the card's copy bandwidth, and times the environment, the networks, PPO and streamlines. It adds the JAX and PyTorch
// peers if python3 has them, and compute-sanitizer if that is installed. The report has the hash of the PTX.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
)

// A check is a run in progress.
type check struct {
	bundle   string
	scratch  string // a temporary folder
	python   string
	rehearse bool
	// budget is the time for the whole check. Each part must end by a share of it, so that a slow one cannot starve
	// the others, and a quick one leaves them more.
	budget time.Duration
	text   strings.Builder
	failed bool
}

func main() {
	c := new(check)
	out := flag.String("out", "gpu-report.md", "write the report to this `file`")
	flag.StringVar(&c.python, "python", "python3", "the `interpreter` that has JAX and PyTorch")
	flag.BoolVar(&c.rehearse, "rehearse", false, "use tiny sizes and no time limit, to try the bundle on the simulator")
	flag.DurationVar(&c.budget, "limit", 450*time.Second, "stop within this `time`")
	flag.Parse()
	if err := c.run(*out); err != nil {
		fmt.Fprintln(os.Stderr, "check:", err)
		os.Exit(1)
	}
}

func (c *check) run(out string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	c.bundle = filepath.Dir(self)
	build, err := os.ReadFile(filepath.Join(c.bundle, "build.txt"))
	if err != nil {
		return err
	}
	if c.scratch, err = os.MkdirTemp("", "clew-gpu-check"); err != nil {
		return err
	}
	defer os.RemoveAll(c.scratch)
	begun := time.Now()
	c.printf("# Clew on a GPU\n\n```\n%s```\n", build)
	if c.rehearse {
		c.printf("\nThis is a rehearsal at tiny sizes. Its times mean nothing.\n")
	}

	for _, part := range []struct {
		title string
		endBy float64
		run   func(context.Context)
	}{
		{"Card", 0.05, c.card}, {"Tests", 0.45, c.tests}, {"Demo", 0.6, c.demo},
		{"Speed", 0.9, c.speed}, {"Matrix products in TF32", 0.95, c.products}, {"Tests under compute-sanitizer", 1, c.sanitize},
	} {
		c.printf("\n## %s\n\n", part.title)
		ctx, cancel := context.WithDeadline(context.Background(), begun.Add(time.Duration(part.endBy*float64(c.budget))))
		if c.rehearse {
			ctx = context.WithoutCancel(ctx)
		}
		part.run(ctx)
		cancel()
		// Written after each part, so that a machine that is taken away leaves what was done.
		if err := c.write(out); err != nil {
			return err
		}
	}
	c.printf("\nThe check took %.0f s.\n", time.Since(begun).Seconds())
	if err := c.write(out); err != nil || !c.failed {
		return err
	}
	return fmt.Errorf("something failed: see %s", out)
}

func (c *check) write(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, c.text.String())
		return err
	})
}

func (c *check) printf(format string, args ...any) {
	fmt.Printf(format, args...)
	fmt.Fprintf(&c.text, format, args...)
}

func (c *check) fail(what string, err error) {
	c.failed = true
	c.printf("- **%s failed:**\n\n```\n%v\n```\n\n", what, err)
}

// progress matches what a verbose test binary prints of the tests that go well.
var progress = regexp.MustCompile(`(?m)^ *(=== |--- PASS).*\n`)

// output runs a command and returns its standard output. An error holds the end of all that it printed.
func (c *check) output(ctx context.Context, name string, args ...string) (string, error) {
	const tail = 30000
	cmd := exec.CommandContext(ctx, name, args...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	cmd.Env = append(os.Environ(), "CLEW_DATA="+filepath.Join(c.bundle, "data"), "CLEW_REQUIRE_DATA=0")
	if err := cmd.Run(); err != nil {
		printed := progress.ReplaceAllString(stdout.String(), "") + stderr.String()
		return "", fmt.Errorf("%w\n%s", cmp.Or(ctx.Err(), err), printed[max(len(printed)-tail, 0):])
	}
	return stdout.String(), nil
}
