package train

import (
	"fmt"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/internal/ranks"
)

// A share is one rank's part of a run. The settings are of the whole run, so any number of ranks follow one recipe.
type share struct {
	group           *cluster.Group
	envs, minibatch int
	seed            uint64 // of its episodes, actions and shuffles; the network's is the run's own
}

func (c Recipe) shareOf(group *cluster.Group) (share, error) {
	p, size := c.PPO, group.Size()
	envsOf := func(rank int) int { return (p.Envs + size - 1 - rank) / size }
	if p.Envs < size {
		return share{}, fmt.Errorf("[ppo] envs is %d, which leaves some of the %d ranks with none: raise it, or use fewer ranks", p.Envs, size)
	}
	for _, envs := range []int{envsOf(0), envsOf(size - 1)} {
		if p.Minibatch*envs%p.Envs != 0 {
			return share{}, fmt.Errorf("[ppo] minibatch is %d, and a rank with %d of the %d envs cannot take its part of that: "+
				"make minibatch a multiple of envs, or both multiples of the %d ranks", p.Minibatch, envs, p.Envs, size)
		}
	}
	const stride = 0x9e3779b97f4a7c15 // keeps the ranks' seeds far from those that people choose
	envs := envsOf(group.Rank())
	return share{group, envs, p.Minibatch * envs / p.Envs, c.Seed + stride*uint64(group.Rank())}, nil
}

func (s share) ranks() *ranks.Group { return (*ranks.Group)(s.group) }
