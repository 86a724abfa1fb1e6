package cluster

import (
	"errors"

	"github.com/clew/clew/internal/ranks"
)

// A Group is the processes of one job, as one of them sees it. A nil Group is a job of one process.
//
// Every rank must make the same calls with it in the same order, one at a time.
type Group ranks.Group

// Run calls job on this rank, and returns when every rank has. If any rank's job fails, or a rank is silent for
// $CLEW_RANK_TIMEOUT seconds (30 by default), the others' exchanges fail, and Run returns an error on each. The
// process should then exit with a status other than 0.
//
// MPI starts once in a process, so under a launcher call Run once. There, a build without the tag mpi gets an error.
func Run(job func(*Group) error) error {
	if job == nil {
		return errors.New("the job is nil")
	}
	return ranks.Launched(func(g *ranks.Group) error { return job((*Group)(g)) })
}

// Rank numbers this process from 0.
func (g *Group) Rank() int { return (*ranks.Group)(g).Rank() }

// Size returns the number of ranks.
func (g *Group) Size() int { return (*ranks.Group)(g).Size() }

// RankOnHost numbers this process from 0 among those on its machine. Use it to pick a GPU.
func (g *Group) RankOnHost() int { return (*ranks.Group)(g).Place().OnHost }
