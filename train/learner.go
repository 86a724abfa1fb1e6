package train

import (
	"context"
	"errors"
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cluster"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops/expr"
)

// A Learner is PPO on any environment, as two programs.
type Learner struct {
	share
	ppo         PPO
	totalSteps  int
	device      graph.Device
	ownsDevice  bool
	environment env.Environment
	network     *agent.Network

	rollout, update             *graph.Program
	storage                     storage
	rolloutClock, updateClock   G.I64 // the runs of each program so far
	rolloutTotals, updateTotals totals
	endings                     *tensor.Dense // a tube environment's count of each cause, or nil
	seenEndings                 [maxCauses]int64
	infoNames, termNames        []string
	infoMeans, termMeans, grown []float64
	metricValues, weights       []G.Value
	iterations                  int
	broken                      error // why no further iteration is possible
}

// Options say where a Learner or a Trainer computes. The zero value is one process on the CPU.
type Options struct {
	// Device stays the caller's to close. If it is nil, there is a CPU device of its own.
	Device graph.Device
	// Group shares the work between ranks, which each make a Trainer of the same cases and settings, and iterate
	// together. All get the same weights and metrics.
	Group *cluster.Group
}

// A Recipe is the settings of a [Learner].
type Recipe struct {
	PPO
	// Steps is the number of environment steps over which the learning rate falls.
	Steps int
	// Seed picks the actions and the minibatches.
	Seed uint64
}

// NewLearner sets up the training of a network, in place, on an environment with Envs lanes. With a group, each rank's
// environment has its share of those, the first ranks taking any that are left over, and its own random starts.
func NewLearner(e env.Environment, network *agent.Network, r Recipe, o Options) (*Learner, error) {
	if e == nil || network == nil {
		return nil, errors.New("the environment or the network is nil")
	}
	if err := errors.Join(r.validate(), setting.Between("steps", r.Steps, 1, math.MaxInt/2)); err != nil {
		return nil, err
	}
	l, err := newLearner(r, o)
	if err != nil {
		return nil, err
	}
	if err := l.compilePrograms(e, network); err != nil {
		return nil, errors.Join(l.advise(err), l.Close())
	}
	return l, nil
}

// newLearner returns one that has its device, and no programs yet.
func newLearner(r Recipe, o Options) (*Learner, error) {
	own, err := r.shareOf(o.Group)
	if err != nil {
		return nil, err
	}
	l := &Learner{share: own, ppo: r.PPO, totalSteps: r.Steps, device: o.Device, storage: storage{steps: r.RolloutSteps}}
	if o.Device == nil {
		l.device, l.ownsDevice = graph.NewCPU(0), true
	}
	return l, nil
}

func (l *Learner) compilePrograms(e env.Environment, network *agent.Network) (err error) {
	l.environment, l.network = e, network
	switch steps := l.ppo.RolloutSteps; {
	case !network.HasCritic():
		return errors.New("the network has no critic, which PPO needs: give its Heads a Value")
	case l.isRecurrent() && l.minibatch%steps != 0:
		return fmt.Errorf("[ppo] minibatch gives each rank %d steps, but a recurrent network is trained on whole sequences: "+
			"make that a multiple of rollout_steps, which is %d", l.minibatch, steps)
	}
	if l.rollout, err = l.compileRollout(); err != nil {
		return fmt.Errorf("the rollout: %w", err)
	}
	if l.update, err = l.compileUpdate(); err != nil {
		return fmt.Errorf("the update: %w", err)
	}
	l.metricValues = []G.Value{l.rolloutTotals.state, l.updateTotals.state}
	return nil
}

func (l *Learner) isRecurrent() bool { return l.network.Footprint().State > 0 }

func (l *Learner) steps() int { return l.iterations * l.ppo.transitions() }

func (l *Learner) compile(s *expr.Scope, outputs []*G.Node, more ...graph.Option) (*graph.Program, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	return graph.Compile(s.Graph, append(more, graph.On(l.device), graph.Only(outputs...), graph.Resident())...)
}

// Iterate does one rollout and the updates on it. An error, a cancelled context included, leaves an iteration
// half done, and every later call returns it again.
func (l *Learner) Iterate(ctx context.Context) (m Metrics, _ error) {
	if l.broken == nil {
		m, l.broken = l.iterate(ctx)
		l.broken = l.advise(l.broken)
	}
	return m, l.broken
}

func (l *Learner) iterate(ctx context.Context) (Metrics, error) {
	p := l.ppo
	if err := l.rollout.Run(ctx, p.RolloutSteps); err != nil {
		return Metrics{}, err
	}
	if err := l.update.Run(ctx, p.Epochs*p.minibatches()); err != nil {
		return Metrics{}, err
	}
	l.iterations++
	m, err := l.readMetrics()
	if err != nil {
		return m, err
	}
	return m, l.checkFinite(m)
}

// advise adds, to a GPU's running out of memory, the settings that size things. Another rank's failure it gives
// without the node that met it.
func (l *Learner) advise(err error) error {
	if lost := l.ranks().Failure(); lost != nil && errors.Is(err, lost) {
		return lost
	}
	if !errors.Is(err, graph.ErrOutOfMemory) {
		return err
	}
	p := l.ppo
	return fmt.Errorf("%w; lower envs (%d) for the masks and the rollout, rollout_steps (%d) for the storage, "+
		"minibatch (%d) for the update, or the number of cases for the constants", err, p.Envs, p.RolloutSteps, p.Minibatch)
}

// Programs returns the rollout program, of which a run is one step of every environment, and the update program,
// of which a run is one minibatch. They are for Explain and Profile; running them puts Iterate out of step.
func (l *Learner) Programs() (rollout, update *graph.Program) { return l.rollout, l.update }

// Network returns the network in training, with its weights brought to the host. Call it again after an iteration.
func (l *Learner) Network() (*agent.Network, error) {
	if err := l.device.Fetch(l.weights...); err != nil {
		return nil, err
	}
	return l.network, nil
}

// Close releases the Learner, and its own device if it has one. A network that it has returned stays usable.
func (l *Learner) Close() error {
	var errs []error
	for _, program := range []*graph.Program{l.rollout, l.update} {
		if program != nil {
			errs = append(errs, program.Close())
		}
	}
	if l.ownsDevice {
		errs = append(errs, l.device.Close())
	}
	return errors.Join(errs...)
}
