package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
)

// addSeedMode makes the track command, whose RunE is set, run a Propagator instead when it is given seeds.
func addSeedMode(cmd *cobra.Command, method *methodFlags, scan *scanFlags) {
	f, onePath := addStreamlineFlags(cmd), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if hasSeeds(cmd) {
			return trackSeeds(cmd, args, f, method, scan)
		}
		if err := refuseFlags(cmd, "needs --seeds or --seed-mask", "seeds-per-voxel", "min-length", "max-length", "keep-long", "chunk",
			"select", "max-seeds", "include", "exclude"); err != nil {
			return err
		}
		return onePath(cmd, args)
	}
}

// refuseFlags returns a usage error for the first of the flags that was given.
func refuseFlags(cmd *cobra.Command, reason string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return usageErrorf("--%s %s", name, reason)
		}
	}
	return nil
}

func trackSeeds(cmd *cobra.Command, args []string, f *streamlineFlags, method *methodFlags, scan *scanFlags) (err error) {
	if len(method.methods) != 1 || !track.Method(method.methods[0]).UsesPolicy() {
		return usageErrorf("--method: only a policy tracks from seeds")
	}
	err = cmp.Or(refuseFlags(cmd, "is for one path, and does not go with seeds", "start", "end", "rollouts", "raw-steps", "picture", "gif", "via", "curve", "profile", "straightened"),
		scan.check(cmd, args), f.check(cmd))
	if err != nil {
		return err
	}
	if method.policy, err = method.readPolicy(); err != nil {
		return err
	}
	c, err := scan.read(cmd, track.Tracker{Method: track.ByPolicy, Policy: method.policy}, method)
	if err != nil {
		return err
	}
	getter, err := track.NewPolicyGetter(method.policy, c)
	if err != nil {
		return err
	}
	return f.run(cmd, job{getter: getter, settings: map[string]any{"method": track.ByPolicy}})
}
