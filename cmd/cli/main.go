package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/internal/memory"
)

const (
	exitOK    = 0
	exitError = 1
	exitUsage = 2
)

// Main runs the process's own command line, with its signals and its memory limits, and exits. Under ulimit -v it first starts
// the program again, so do nothing before it but register.
func Main() {
	restartWithOneArena()
	memory.CollectOften()
	v := &invocation{args: os.Args[1:], stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(v.execute(v.interruptible(), newRoot(commands)))
}

// Run executes a command line, given without the program's name, and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return (&invocation{args: args, stdout: stdout, stderr: stderr}).execute(ctx, newRoot(commands))
}

func newRoot(commands []func() *cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:           "clew",
		Short:         "Train agents to follow tubes through 3D scans",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Bool(jsonFlag, false, "print the result as one JSON value")
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	finishRoot(root)
	return root
}

// instrument makes cmd and the commands below it set *started and check their device before they run.
func instrument(cmd *cobra.Command, started *bool) {
	for _, sub := range cmd.Commands() {
		instrument(sub, started)
	}
	body := cmd.RunE
	if body == nil {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, requireSubcommand
		cmd.SuggestionsMinimumDistance = 2
		// In "clew trian --out run" the mistake to report is the command, not its flag.
		cmd.FParseErrWhitelist.UnknownFlags = true
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		*started = true
		checked := func() error {
			if err := checkDevice(cmd); err != nil {
				return err
			}
			return body(cmd, args)
		}
		if sharesWork(cmd) {
			return onRanks(cmd, args, checked)
		}
		return checked()
	}
}

// requireSubcommand is the body of a command that only groups others.
func requireSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return usageErrorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
		}
		return usageErrorf("unknown command %q", args[0])
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return usageErrorf("name a command: %s", strings.Join(names, ", "))
}

// A usageError is a mistake in the command line itself, as opposed to one in the files it names.
type usageError struct{ error }

// usageErrorf returns an error that ends the program with the status for bad usage.
func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}
