package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

var scriptWriters = map[string]func(root *cobra.Command, w io.Writer) error{
	"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
	"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
	"zsh":        (*cobra.Command).GenZshCompletion,
}

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|fish|powershell|zsh",
		Short: "Print the script that lets a shell complete commands, flags and files",
		Long: `Print the script that lets a shell complete commands, flags, their values, and files.

To have it in every new shell, put the line of the examples in ~/.bashrc, ~/.zshrc,
~/.config/fish/config.fish or PowerShell's $PROFILE. Bash needs the package bash-completion, and zsh
must have run compinit. Those two offer only the files of the right kind; the others offer every file.`,
		Example: `  eval "$(clew completion bash)"
  eval "$(clew completion zsh)"
  clew completion fish | source
  clew completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: slices.Sorted(maps.Keys(scriptWriters)),
		Args:      cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			write, known := scriptWriters[args[0]]
			if !known {
				return usageErrorf("there is no script for %q: use bash, fish, powershell or zsh", args[0])
			}
			var script strings.Builder
			if err := write(cmd.Root(), &script); err != nil {
				return err
			}
			result := map[string]string{"shell": args[0], "script": script.String()}
			return printResult(cmd, result, func(w io.Writer) { fmt.Fprint(w, &script) })
		},
	}
}

var (
	nothing     = cobra.NoFileCompletions
	anyFile     = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	folders     = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	caseFiles   = filesEndingIn("npz")
	pathFiles   = filesEndingIn(pathfile.WriteExtensions()...)
	pathInputs  = filesEndingIn(pathfile.ReadExtensions()...)
	volumeFiles = filesEndingIn(volume.Extensions()...)
)

// flagCompletions is keyed by a command's name and a flag, by a flag alone, or by the name that a flag's help gives
// its value. The first of those that it holds applies, and a flag with none, such as a number, is offered nothing.
var flagCompletions = map[string]cobra.CompletionFunc{
	"eval --method":   listOf(track.Methods()...),
	"export --path":   pathInputs,
	"prepare --out":   caseFiles,
	"track --profile": filesEndingIn("csv"),

	"--basis":    oneOf(fodf.Bases().Names()...),
	"--device":   oneOf("auto", "cpu", "cuda"),
	"--frame":    oneOf(fodf.Frames().Names()...),
	"--getter":   oneOf(fodf.Algorithms().Names()...),
	"--method":   oneOf(track.Methods()...),
	"--model":    oneOf(fodf.Models().Names()...),
	"--net":      oneOf(agent.Networks()...),
	"--progress": oneOf(env.Progresses()...),
	"--rules":    oneOf(env.RuleSets()...),
	"--wall":     oneOf(prepare.WallNames()...),

	"--centerline":   pathInputs,
	"--config":       filesEndingIn("toml"),
	"--csv":          filesEndingIn("csv"),
	"--curve":        pathInputs,
	"--straightened": filesEndingIn("nii", "nii.gz"),
	"--via":          pathInputs,
	"--ct":           volumeFiles,
	"--dwi":          volumeFiles,
	"--exclude":      volumeFiles,
	"--include":      volumeFiles,
	"--into":         volumeFiles,
	"--gif":          filesEndingIn("gif"),
	"--init":         filesEndingIn("safetensors"),
	"--picture":      filesEndingIn("png"),
	"--policy":       filesEndingIn("safetensors"),
	"--report":       filesEndingIn("html", "htm"),
	"--seed-mask":    volumeFiles,
	"--seg":          volumeFiles,
	"--sh":           volumeFiles,
	"--stop":         volumeFiles,
	"--svg":          filesEndingIn("svg"),

	"CASE":       caseFiles,
	"CASE|DIR":   caseFiles,
	"DIR":        folders,
	"FILE":       anyFile,
	"PATHFILE":   pathFiles,
	"X,Y,Z|FILE": pathInputs,
	"RUN":        folders,
}

// argumentCompletions has, by command, one for each argument after any that ValidArgs lists. The last one repeats.
var argumentCompletions = map[string][]cobra.CompletionFunc{
	"clew eval":    {caseFiles},
	"clew explain": {caseFiles},
	"clew export":  {caseFiles, nothing},
	"clew help":    {commandNames},
	"clew info":    {anyFile, nothing},
	"clew prepare": {folders},
	"clew replay":  {caseFiles, filesEndingIn("json"), nothing},
	"clew track":   {caseFiles},
	"clew train":   {caseFiles},
}

// addCompletions tells the shell what may follow cmd, its flags, and the commands below it.
func addCompletions(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal == "" { // it takes a value
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completionOf(cmd, flag)) // refused only if it has its own
		}
	})

	arguments := argumentCompletions[cmd.CommandPath()]
	if arguments == nil {
		arguments = []cobra.CompletionFunc{nothing}
	}
	if cmd.ValidArgs != nil { // cobra would complete the first argument and no other
		arguments, cmd.ValidArgs = slices.Concat([]cobra.CompletionFunc{oneOf(cmd.ValidArgs...)}, arguments), nil
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		return arguments[min(len(args), len(arguments)-1)](cmd, args, begun)
	}
}

func completionOf(cmd *cobra.Command, flag *pflag.Flag) cobra.CompletionFunc {
	valueName, _ := pflag.UnquoteUsage(flag)
	for _, key := range []string{cmd.Name() + " --" + flag.Name, "--" + flag.Name, valueName} {
		if complete, found := flagCompletions[key]; found {
			return complete
		}
	}
	return nothing
}

// filesEndingIn also offers folders. An extension may start with its dot.
func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	var bare []string
	for _, extension := range extensions {
		bare = append(bare, strings.TrimPrefix(extension, "."))
	}
	return cobra.FixedCompletions(bare, cobra.ShellCompDirectiveFilterFileExt)
}

// oneOf offers all the names, since a shell keeps only those that match what is typed.
func oneOf(names ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
}

// listOf completes the last of several names that commas part.
func listOf(names ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, begun string) (lists []string, _ cobra.ShellCompDirective) {
		before := begun[:strings.LastIndex(begun, ",")+1]
		for _, name := range names {
			if !slices.Contains(strings.Split(before, ","), name) {
				lists = append(lists, before+name)
			}
		}
		return lists, cobra.ShellCompDirectiveNoFileComp
	}
}

func commandNames(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if group, unknown, err := cmd.Root().Find(args); err == nil && len(unknown) == 0 {
		for _, sub := range group.Commands() {
			if sub.IsAvailableCommand() {
				names = append(names, cobra.CompletionWithDesc(sub.Name(), sub.Short))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
