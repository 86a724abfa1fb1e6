package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// checkOutputFlag checks the file that an optional flag names, if it is given, before any work is done for it.
func checkOutputFlag(cmd *cobra.Command, flag string, extensions ...string) error {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	file := cmd.Flags().Lookup(flag).Value.String()
	if !slices.Contains(extensions, strings.ToLower(filepath.Ext(file))) {
		return usageErrorf("--%s %q: name a %s file", flag, file, extensions[0])
	}
	return checkWritable(file)
}

// checkWritable returns an error if the file could not be written. It leaves nothing behind.
func checkWritable(file string) error {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", file)
	}
	// Missing folders are made when the file is written, in the nearest one that exists.
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		// Windows would report a file in a folder's place as missing.
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			return fmt.Errorf("cannot write %s: %s is not a folder", file, dir)
		}
		probe, err := os.CreateTemp(dir, ".clew-*.tmp")
		if err == nil {
			return errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err
			}
			return fmt.Errorf("cannot write %s: %s: %w", file, dir, err)
		}
	}
}
