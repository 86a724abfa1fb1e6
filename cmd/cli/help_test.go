package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// everyCommand returns cmd and all the commands below it.
func everyCommand(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, everyCommand(sub)...)
	}
	return all
}

// wordsOf returns what follows "clew" to name the command.
func wordsOf(cmd *cobra.Command) []string { return strings.Fields(cmd.CommandPath())[1:] }

func TestEveryHelpEndsWithItsExamples(t *testing.T) {
	var paths []string
	for _, cmd := range everyCommand(newRoot(commands)) {
		paths = append(paths, cmd.CommandPath())
		require.NotEmpty(t, cmd.Example, cmd.CommandPath())
		help := clew(t, append(wordsOf(cmd), "--help")...).ok(t).stdout
		assert.True(t, strings.HasSuffix(help, "\n\nExamples:\n"+cmd.Example+"\n"), help)
		assert.Equal(t, help, clew(t, append([]string{"help"}, wordsOf(cmd)...)...).ok(t).stdout)
		for _, sub := range cmd.Commands() {
			assert.Regexp(t, "\n  "+sub.Name()+" +[A-Z]", help)
		}
	}
	assert.Subset(t, paths, []string{"clew", "clew help", "clew completion", "clew bench", "clew bench env"})
}

// parseExample returns the command that a line of shell runs, or the error that its flags and arguments give.
func parseExample(line string) (*cobra.Command, error) {
	_, line, _ = strings.Cut(line, "clew ")
	if end := strings.IndexAny(line, "|>)#"); end >= 0 {
		line = line[:end]
	}
	cmd, args, err := newRoot(commands).Find(strings.Fields(line))
	if err != nil {
		return nil, err
	}
	if !cmd.Runnable() {
		return nil, requireSubcommand(cmd, args)
	}
	if err := cmd.ParseFlags(args); err != nil {
		return nil, err
	}
	return cmd, cmd.ValidateArgs(cmd.Flags().Args())
}

func TestEveryExampleParses(t *testing.T) {
	for _, cmd := range everyCommand(newRoot(commands)) {
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			shown, err := parseExample(line)
			require.NoError(t, err, line)
			assert.True(t, strings.HasPrefix(shown.CommandPath()+" ", cmd.CommandPath()+" "), "%q is no example of %s", line, cmd.CommandPath())
		}
	}
	for line, phrase := range map[string]string{
		"clew trian cases": "trian", "clew bench nets": "nets", "clew demo --output x": "--output", "clew info a b": "1 arg",
		"clew phantom --count many": "many", "ls": "name a command",
	} {
		_, err := parseExample(line)
		assert.ErrorContains(t, err, phrase)
	}
}

func TestHelpRefusesAnUnknownCommandAndTakesJSON(t *testing.T) {
	clew(t, "help", "trian").fails(t, exitUsage, `unknown command "trian"`)
	clew(t, "help", "bench", "nets").fails(t, exitUsage, `unknown command "bench nets"`)
	var result struct{ Help string }
	clew(t, "help", "info", "--json").decode(t, &result)
	assert.Equal(t, clew(t, "info", "--help").ok(t).stdout, result.Help)
}
