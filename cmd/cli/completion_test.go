package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// What cobra tells a shell to do with the words: offer files, offer the words, or offer only some files or folders.
const offerFiles, offerWords, offerExtensions, offerFolders = ":0", ":4", ":8", ":16"

// complete asks, as a shell does, what may end a line.
func complete(t *testing.T, line string) (words []string, directive string) {
	t.Helper()
	words = strings.Fields(clew(t, strings.Split("__completeNoDesc "+line, " ")...).ok(t).stdout)
	return words[:len(words)-1], words[len(words)-1]
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"tra":                     "track tracts train " + offerWords,
		"--v":                     "--version " + offerWords,
		"bench m":                 "memory mlp " + offerWords,
		"help bench ":             "env heap memory mlp net prepare track tracts train " + offerWords,
		"completion ":             "bash fish powershell zsh " + offerWords,
		"completion bash ":        offerWords,
		"demo ":                   offerWords,
		"train --che":             "--checkpoint-every " + offerWords,
		"train --steps ":          offerWords,
		"train --rules=":          "default reference " + offerWords,
		"train --out ":            offerFolders,
		"train --config ":         "toml " + offerExtensions,
		"train a --resume ":       "npz " + offerExtensions,
		"train a --eval ":         "npz " + offerExtensions,
		"eval --method geodesic,": "geodesic,auto geodesic,search geodesic,policy geodesic,random " + offerWords,
		"explain ":                "rollout update " + offerWords,
		"explain update ":         "npz " + offerExtensions,
		"prepare a ":              offerFolders,
		"prepare --out ":          "npz " + offerExtensions,
		"replay a.npz ":           "json " + offerExtensions,
		"export a.npz ":           offerWords,
		"track --out ":            "csv mrk.json vtk vtp tck trk trx " + offerExtensions,
		"export --path ":          "csv mrk.json vtk vtp tck trk trx fcsv tsv txt " + offerExtensions,
		"tracts --seeds ":         offerFiles,
		"info ":                   offerFiles,
	} {
		words, directive := complete(t, line)
		assert.Equal(t, want, strings.Join(append(words, directive), " "), line)
	}
}

func TestEveryFlagThatTakesAFileOrANameIsCompleted(t *testing.T) {
	takesPath, used := regexp.MustCompile(`FILE|DIR|RUN|CASE|PATH`), map[string]bool{}
	for _, cmd := range everyCommand(newRoot(commands)) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			valueName, _ := pflag.UnquoteUsage(flag)
			used[valueName], used["--"+flag.Name], used[cmd.Name()+" --"+flag.Name] = true, true, true
			line := strings.Join(append(wordsOf(cmd), "--"+flag.Name, ""), " ")
			if takesPath.MatchString(valueName) {
				_, directive := complete(t, line)
				assert.NotEqual(t, offerWords, directive, line)
			} else if valueName == "NAME" {
				words, _ := complete(t, line)
				assert.NotEmpty(t, words, line)
			}
		})
	}
	for key := range flagCompletions {
		assert.True(t, used[key], "no flag is %q", key)
	}
}

func TestCompletedValuesAreAccepted(t *testing.T) {
	config := func(change func(*train.Config)) error {
		c := train.DefaultConfig()
		change(&c)
		return c.Validate()
	}
	for line, check := range map[string]func(string) error{
		"tracts --basis ":   func(s string) error { return fodf.Basis(s).Validate() },
		"tracts --frame ":   func(s string) error { return fodf.Frame(s).Validate() },
		"tracts --getter ":  func(s string) error { return fodf.Algorithm(s).Validate() },
		"tracts --out ":     func(s string) error { return pathfile.CheckExtension("a." + s) },
		"track --method ":   func(s string) error { return track.Method(s).Validate() },
		"track --device ":   new(deviceValue).Set,
		"prepare --wall ":   func(s string) error { return prepare.Options{Wall: volume.WallFilter(s)}.Validate() },
		"bench net --net ":  func(s string) error { _, err := agent.FootprintOf(s, env.Reference().Geometry); return err },
		"train --rules ":    func(s string) error { return config(func(c *train.Config) { c.Rules = s }) },
		"train --progress ": func(s string) error { return config(func(c *train.Config) { c.Default.Progress = env.Progress(s) }) },
	} {
		words, _ := complete(t, line)
		require.NotEmpty(t, words, line)
		for _, word := range words {
			assert.NoError(t, check(word), line+word)
		}
		assert.Error(t, check("other"), line)
	}
}

func TestCompletionPrintsEachShellsScript(t *testing.T) {
	for shell, phrase := range map[string]string{
		"bash": "-F __start_clew clew", "zsh": "#compdef clew", "fish": "complete -c clew", "powershell": "Register-ArgumentCompleter -CommandName 'clew'",
	} {
		script := clew(t, "completion", shell).ok(t).stdout
		assert.Contains(t, script, phrase)
		var result map[string]string
		clew(t, "completion", shell, "--json").decode(t, &result)
		assert.Equal(t, map[string]string{"shell": shell, "script": script}, result)
	}
	clew(t, "completion", "tcsh").fails(t, exitUsage, `"tcsh"`, "bash, fish")
}
