package cli

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVersionSaysWhatWasBuilt(t *testing.T) {
	text := func(version string, settings ...string) string {
		info := &debug.BuildInfo{GoVersion: "go1.26.8", Main: debug.Module{Version: version}}
		for _, setting := range append(settings, "GOOS=darwin", "GOARCH=arm64") {
			key, value, _ := strings.Cut(setting, "=")
			info.Settings = append(info.Settings, debug.BuildSetting{Key: key, Value: value})
		}
		var out strings.Builder
		newBuildInfo(info).print(&out)
		return out.String()
	}
	const built = "built     with go1.26.8 for darwin/arm64\n"
	assert.Equal(t, "clew version v1.2.3\n"+built+"tags      none\n", text("v1.2.3"))
	assert.Equal(t, "clew version (devel)\ncommit    abc\n"+built+"tags      gpu, mpi\n",
		text("", "vcs.revision=abc", "vcs.modified=false", "-tags=mpi,netgo,gpu,noasmx"))
	assert.Equal(t, "clew version v1.2.3+dirty\ncommit    abc, with changes\n"+built+"tags      noasm\n",
		text("v1.2.3+dirty", "vcs.revision=abc", "vcs.modified=true", "-tags=noasm"))
}

func TestVersionTakesJSON(t *testing.T) {
	for _, args := range [][]string{{"--version", "--json"}, {"--json", "--version"}} {
		var result map[string]any
		clew(t, args...).decode(t, &result)
		assert.Subset(t, result, map[string]any{"go": runtime.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH})
		assert.NotEmpty(t, result["version"])
		assert.IsType(t, []any{}, result["tags"])
	}
}
