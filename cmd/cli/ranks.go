package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/internal/ranks"
)

// sharesWork reports whether the ranks of an MPI launcher do cmd together. Any other command takes no notice of a
// launcher, so that a script can give each rank files of its own.
func sharesWork(cmd *cobra.Command) bool {
	switch cmd.CommandPath() {
	case "clew train", "clew explain", "clew tracts":
		return true
	}
	return hasSeeds(cmd)
}

type groupKey struct{}

// groupOf returns the ranks that do cmd together, or nil for one process.
func groupOf(cmd *cobra.Command) *cluster.Group {
	group, _ := cmd.Context().Value(groupKey{}).(*cluster.Group)
	return group
}

func ranksOf(cmd *cobra.Command) *ranks.Group { return (*ranks.Group)(groupOf(cmd)) }

// errReported ends a rank whose error rank 0 prints.
var errReported = errors.New("rank 0 has reported the error")

// onRanks runs body on each rank. Only rank 0 prints, unless it is the one that was lost.
func onRanks(cmd *cobra.Command, args []string, body func() error) error {
	rank := 0
	err := cluster.Run(func(group *cluster.Group) error {
		if rank = group.Rank(); rank > 0 {
			cmd.SetOut(io.Discard)
			cmd.SetErr(io.Discard)
		}
		if group.Size() > 1 {
			waitFor(cmd, always) // the ranks stop together, and their launcher has a deadline of its own
		}
		cmd.SetContext(context.WithValue(cmd.Context(), groupKey{}, group))
		if err := checkSameWork(cmd, args); err != nil {
			return err
		}
		return body()
	})
	if err != nil && rank > 0 && !errors.Is(err, ranks.ErrSilent) {
		return errors.Join(errReported, err)
	}
	return err
}
