package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// probe runs a command line against a command "group probe MODE --out X" that ends as MODE says.
func probe(ctx context.Context, line string) outcome {
	newGroup := func() *cobra.Command {
		cmd := &cobra.Command{Use: "probe MODE", Args: cobra.ExactArgs(1)}
		threads := addComputeFlags(cmd)
		cmd.Flags().String("out", "", "")
		_ = cmd.MarkFlagRequired("out")
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "error":
				return errors.New("a.npz: broken")
			case "usage":
				return fmt.Errorf("probe: %w", usageErrorf("give --a or --b"))
			case "wait":
				<-cmd.Context().Done()
				return fmt.Errorf("probe: %w", cmd.Context().Err())
			case "partly":
				return errors.Join(printResult(cmd, map[string]uint64{"done": math.MaxUint64}, func(io.Writer) {}), errors.New("<one> failed"))
			case "nan":
				return printResult(cmd, []float64{1, math.NaN()}, func(io.Writer) {})
			}
			warnf(cmd, "%d%% sure", 50)
			return printResult(cmd, map[string]int{"threads": *threads}, func(w io.Writer) {
				fmt.Fprintln(w, *threads, "threads")
			})
		}
		group := &cobra.Command{Use: "group"}
		group.AddCommand(cmd)
		return group
	}
	var stdout, stderr strings.Builder
	status := execute(ctx, newRoot([]func() *cobra.Command{newGroup}), strings.Fields(line), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestExitStatus(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		phrase string
	}{
		{"", exitUsage, "name a command"},
		{"--bogus", exitUsage, "name a command"},
		{"gruop probe --out x", exitUsage, `unknown command "gruop"; did you mean group?`},
		{"group", exitUsage, "name a command: probe"},
		{"group other", exitUsage, `unknown command "other"`},
		{"group probe --out x", exitUsage, "accepts 1 arg"},
		{"group probe ok", exitUsage, `"out" not set`},
		{"group probe ok --out x --bogus", exitUsage, "unknown flag: --bogus\nRun 'clew group probe --help'"},
		{"group probe ok --out x --threads 0", exitUsage, "from 1 to"},
		{"group probe ok --out x --device tpu", exitUsage, "want auto, cpu"},
		{"group probe usage --out x", exitUsage, "give --a or --b"},
		{"group probe ok --out x --device cuda", exitError, "only the CPU device: 'make gpu'"},
		{"group probe ok --out x --device cuda:0,1", exitError, "--device cuda:0,1"},
		{"group probe error --out x --json", exitError, "clew: a.npz: broken\n"},
		{"group probe nan --out x --json", exitError, "NaN"},
	} {
		t.Run(c.line, func(t *testing.T) { probe(t.Context(), c.line).fails(t, c.status, c.phrase) })
	}
}

func TestCancellationEndsACommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	probe(ctx, "group probe wait --out x").fails(t, exitError, "interrupted")
}

func TestResultIsTextOrOneJSONValue(t *testing.T) {
	text := probe(t.Context(), "group probe ok --out x --threads 3 --device cpu")
	assert.Equal(t, outcome{exitOK, "3 threads\n", "warning: 50% sure\n"}, text)

	var result struct{ Threads int }
	probe(t.Context(), "group probe ok --out x --json").decode(t, &result)
	assert.Equal(t, runtime.GOMAXPROCS(0), result.Threads)
}

func TestEveryFailureIsOneJSONValueWithItsError(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for line, want := range map[string]string{
		"group probe error --out x --json":           `{"error": "a.npz: broken"}`,
		"group probe wait --out x --json":            `{"error": "interrupted"}`,
		"group probe usage --out x --json=true":      `{"error": "probe: give --a or --b"}`,
		"group probe ok --bogus --json":              `{"error": "unknown flag: --bogus"}`,
		"--json group other":                         `{"error": "unknown command \"other\""}`,
		"group probe partly --out x --json":          `{"done": 18446744073709551615, "error": "<one> failed"}`,
		"group probe nan --out x --json":             `{"error": "print the result: json: unsupported value: NaN"}`,
		"group probe error --out x --json=false":     "",
		"group probe error --out x -- --json --json": "",
	} {
		if o := probe(cancelled, line); want == "" {
			assert.Empty(t, o.stdout, line)
		} else {
			assert.JSONEq(t, want, o.stdout, line)
		}
	}
	for _, sub := range newRoot(commands).Commands() {
		assert.Contains(t, clew(t, sub.Name(), "a", "b", "c", "--json").stdout, `"error": "`, sub.Name())
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		path := strings.Fields(cmd.CommandPath())[1:]
		require.NotEmpty(t, cmd.Short, path)
		require.Nil(t, cmd.Run, "%v must use RunE", path)
		assert.Contains(t, clew(t, append(path, "--help")...).ok(t).stdout, "--json")
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(newRoot(commands))
	assert.Contains(t, clew(t, "--version").ok(t).stdout, "clew version")
}
