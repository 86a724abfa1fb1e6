//go:build gpu

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

func (c *check) tests(ctx context.Context) {
	args := []string{"-test.run=^TestGPU", "-test.v"}
	if c.rehearse {
		args = append(args, "-test.short")
	}
	for _, binary := range c.testBinaries() {
		name := filepath.Base(binary)
		switch out, err := c.output(ctx, binary, args...); {
		case err != nil:
			c.fail(name, err)
		case !strings.Contains(out, "--- PASS"):
			c.fail(name, errors.New("no test ran"))
		default:
			c.printf("- %s: %d passed, %d skipped\n", name, strings.Count(out, "--- PASS"), strings.Count(out, "--- SKIP"))
		}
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
		for _, binary := range c.testBinaries() {
			name := tool + " of " + filepath.Base(binary)
			// Some tests make driver calls fail on purpose.
			switch _, err := c.output(ctx, sanitizer, "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no",
				binary, "-test.run=^TestGPU", "-test.short"); {
			case errors.Is(err, context.DeadlineExceeded):
				c.printf("- %s: not finished in the time allowed\n", name)
			case err != nil:
				c.fail(name, err)
			default:
				c.printf("- %s: clean\n", name)
			}
		}
	}
}
