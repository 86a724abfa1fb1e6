package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

const forceFlag = "force"

// outputFlags name what a command writes. Any other flag or argument that names a file names an input.
var outputFlags = []string{"out", "raw-steps", "profile", "straightened", "picture", "gif", "csv", "report", "svg"}

// addForce gives --force to each command, from cmd down, that writes files.
func addForce(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		addForce(sub)
	}
	if slices.ContainsFunc(outputFlags, func(name string) bool {
		flag := cmd.Flags().Lookup(name)
		return flag != nil && flag.Value.Type() == "string"
	}) {
		cmd.Flags().Bool(forceFlag, false, "replace files that would be kept: inputs, your own work, and what was made from other inputs")
	}
}

func isForced(cmd *cobra.Command) bool {
	force, _ := cmd.Flags().GetBool(forceFlag)
	return force
}

// outputsOf returns an empty set for the files that cmd writes, which knows its inputs.
func outputsOf(cmd *cobra.Command) *output.Set {
	named := expandPatterns(cmd.Flags().Args())
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if list, isList := f.Value.(pflag.SliceValue); isList {
			named = append(named, list.GetSlice()...)
		} else if !slices.Contains(outputFlags, f.Name) {
			named = append(named, f.Value.String())
		}
	})
	set := &output.Set{Force: isForced(cmd)}
	for _, path := range named {
		set.Inputs = append(set.Inputs, filesBehind(path)...)
	}
	return set
}

// filesBehind returns the files that an input stands for: itself, a volume's detached data, or a folder's cases or run.
func filesBehind(path string) []string {
	info, err := os.Stat(path)
	if err != nil {
		return nil // the command says what is wrong with an input when it reads it
	}
	if !info.IsDir() {
		parts, _ := volume.Files(path)
		return append(parts, path)
	}
	files, _ := volume.CaseFiles(path)
	if train.IsRun(path) {
		for _, name := range train.RunFiles() {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files
}

// checkOutputFlag checks the file that an optional flag names, if it is given, before any work is done for it.
func checkOutputFlag(cmd *cobra.Command, outputs *output.Set, flag string, extensions ...string) error {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	file := cmd.Flags().Lookup(flag).Value.String()
	if !slices.Contains(extensions, strings.ToLower(filepath.Ext(file))) {
		return usageErrorf("--%s %q: name a %s file", flag, file, extensions[0])
	}
	return outputs.CheckNamed(file)
}
