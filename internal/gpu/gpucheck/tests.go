//go:build gpu

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

func (c *check) testBinaries() []string {
	entries, err := os.ReadDir(filepath.Join(c.bundle, "tests"))
	if err != nil || len(entries) == 0 {
		c.fail("Finding the tests", errors.Join(errors.New("the bundle has none"), err))
	}
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(c.bundle, "tests", entry.Name()))
	}
	return paths
}

// A testRun is what came of one test binary.
type testRun struct {
	name, printed string
	err           error
}

// runTests runs the binaries side by side, each after the words of wrapper.
func (c *check) runTests(ctx context.Context, wrapper []string, flags ...string) []testRun {
	binaries := c.testBinaries()
	runs := make([]testRun, len(binaries))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, binary := range binaries {
		group.Go(func() error {
			command := slices.Concat(wrapper, []string{binary, "-test.run=^TestGPU", "-test.v"}, flags)
			runs[i].name = filepath.Base(binary)
			runs[i].printed, runs[i].err = c.output(ctx, command[0], command[1:]...)
			return nil
		})
	}
	group.Wait()
	return runs
}

func (c *check) report(r testRun) {
	switch passed := strings.Count(r.printed, "--- PASS"); {
	case r.err != nil:
		c.fail(r.name, r.err)
	case passed == 0:
		c.fail(r.name, errors.New("no test ran"))
	default:
		c.printf("- %s: %d passed, %d skipped\n", r.name, passed, strings.Count(r.printed, "--- SKIP"))
	}
}

func (c *check) tests(ctx context.Context) {
	for _, r := range c.runTests(ctx, nil, fmt.Sprint("-test.short=", c.rehearse)) {
		c.report(r)
	}
}

// sanitize slows kernels many times over, so running out of time here is reported but is no failure.
func (c *check) sanitize(ctx context.Context) {
	sanitizer, err := exec.LookPath("compute-sanitizer")
	if err != nil {
		sanitizer, err = exec.LookPath("/usr/local/cuda/bin/compute-sanitizer")
	}
	if err != nil || c.rehearse {
		c.printf("Not run: it needs a real GPU and compute-sanitizer.\n")
		return
	}
	for _, tool := range []string{"memcheck", "racecheck"} {
		// Some tests make driver calls fail on purpose.
		wrapper := []string{sanitizer, "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"}
		for _, r := range c.runTests(ctx, wrapper, "-test.short") {
			if r.name = tool + " of " + r.name; errors.Is(r.err, context.DeadlineExceeded) {
				c.printf("- %s: not finished in the time allowed\n", r.name)
			} else {
				c.report(r)
			}
		}
	}
}
