package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A buildInfo says which source a binary was made from, and how.
type buildInfo struct {
	// Version is a release's tag, a pseudo-version that ends in the commit, or "(devel)".
	Version string `json:"version"`
	// Commit and Modified are known only of a build in a clone.
	Commit   string   `json:"commit"`
	Modified bool     `json:"modified"`
	Tags     []string `json:"tags"`
	Go       string   `json:"go"`
	OS       string   `json:"os"`
	Arch     string   `json:"arch"`
}

func newBuildInfo(info *debug.BuildInfo) buildInfo {
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	b := buildInfo{
		Version: cmp.Or(info.Main.Version, "(devel)"), Commit: settings["vcs.revision"], Modified: settings["vcs.modified"] == "true",
		Tags: []string{}, Go: info.GoVersion, OS: settings["GOOS"], Arch: settings["GOARCH"],
	}
	for _, tag := range []string{"gpu", "mpi", "noasm"} {
		if slices.Contains(strings.Split(settings["-tags"], ","), tag) {
			b.Tags = append(b.Tags, tag)
		}
	}
	return b
}

func (b buildInfo) print(w io.Writer) {
	fmt.Fprintf(w, "clew version %s\n", b.Version)
	if b.Modified {
		fmt.Fprintf(w, "commit    %s, with changes\n", b.Commit)
	} else if b.Commit != "" {
		fmt.Fprintf(w, "commit    %s\n", b.Commit)
	}
	fmt.Fprintf(w, "built     with %s for %s/%s\n", b.Go, b.OS, b.Arch)
	fmt.Fprintf(w, "tags      %s\n", cmp.Or(strings.Join(b.Tags, ", "), "none"))
}

func thisBuild() buildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return newBuildInfo(info)
	}
	return newBuildInfo(new(debug.BuildInfo))
}

// Cobra answers --version through a template alone, and keeps the functions of all templates in one table.
func init() {
	cobra.AddTemplateFunc("printVersion", func(cmd *cobra.Command) (string, error) {
		build := thisBuild()
		return "", printResult(cmd, build, build.print)
	})
}

// addVersion gives root the flag --version.
func addVersion(root *cobra.Command) {
	root.Version = thisBuild().Version
	root.Flags().Bool("version", false, "print the version, and how this binary was built")
	root.SetVersionTemplate("{{printVersion .}}")
}
