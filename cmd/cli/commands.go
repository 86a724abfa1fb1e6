package cli

import "github.com/spf13/cobra"

// commands holds the constructor of each command. A command lives in the file of its name and sets RunE,
// unless it only groups others.
var commands = []func() *cobra.Command{
	newBenchCommand,
	newCompletionCommand,
	newDemoCommand,
	newEvalCommand,
	newExplainCommand,
	newExportCommand,
	newInfoCommand,
	newPhantomCommand,
	newPrepareCommand,
	newReplayCommand,
	newTrackCommand,
	newTractsCommand,
	newTrainCommand,
}

// finishRoot adds what is about the commands, once root holds them all.
func finishRoot(root *cobra.Command) {
	addForce(root)
	addVersion(root)
	addHelp(root)
	addCompletions(root)
}
