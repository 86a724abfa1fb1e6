package graph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// A formula is a scalar node, and the same as a plain function of the weights.
type formula struct {
	node    *G.Node
	at      func(w []float64) float64
	weights uint // a bit for each that it depends on
}

var startingWeights = []float64{0.7, -0.4, 1.1, 0.3}

func (f formula) slope(i int) float64 {
	const h = 1e-6
	up, down := slices.Clone(startingWeights), slices.Clone(startingWeights)
	up[i], down[i] = up[i]+h, down[i]-h
	return (f.at(up) - f.at(down)) / (2 * h)
}

// formulas returns the weights, and then random formulas of earlier ones, from Gorgonia's ops and from Apply.
func formulas(r *rand.Rand) (all []formula) {
	g := G.NewGraph()
	for i, w := range startingWeights {
		all = append(all, formula{graph.Input(g, "w", G.NewF64(w)), func(w []float64) float64 { return w[i] }, 1 << i})
	}
	for len(all) < 12 {
		a, b := all[r.IntN(len(all))], all[r.IntN(len(all))]
		f := formula{weights: a.weights | b.weights}
		switch r.IntN(5) {
		case 0:
			f.node, f.at = G.Must(G.Add(a.node, b.node)), func(w []float64) float64 { return a.at(w) + b.at(w) }
		case 1:
			f.node, f.at = G.Must(G.Sub(a.node, b.node)), func(w []float64) float64 { return a.at(w) - b.at(w) }
		case 2:
			f.node, f.at = G.Must(G.HadamardProd(a.node, b.node)), func(w []float64) float64 { return a.at(w) * b.at(w) }
		case 3:
			f.node, f.at = product(a.node, b.node), func(w []float64) float64 { return a.at(w) * b.at(w) }
		default:
			f = formula{G.Must(G.Tanh(a.node)), func(w []float64) float64 { return math.Tanh(a.at(w)) }, a.weights}
		}
		all = append(all, f)
	}
	return all
}

// A pass is one differentiation, with what it returned and what finite differences give.
type pass struct {
	cost      formula
	inputs    []*G.Node
	gradients []*G.Node
	want      []float64
}

func newPass(r *rand.Rand, all []formula) pass {
	p := pass{cost: all[len(all)-1-r.IntN(6)]}
	for len(p.inputs) == 0 {
		for i := range startingWeights {
			if p.cost.weights>>i&1 != 0 && r.IntN(2) == 0 {
				p.inputs, p.want = append(p.inputs, all[i].node), append(p.want, p.cost.slope(i))
			}
		}
	}
	return p
}

// runPasses compiles the passes' gradients, and returns Compile's error or else checks them.
func runPasses(t *testing.T, seed uint64, passes []pass) error {
	var wanted []*G.Node
	for _, p := range passes {
		wanted = append(wanted, p.gradients...)
	}
	program, err := graph.Compile(wanted[0].Graph(), graph.Only(wanted...))
	if err != nil {
		return err
	}
	defer program.Close()
	require.NoError(t, program.RunAll())
	for i, p := range passes {
		for j, gradient := range p.gradients {
			require.InDelta(t, p.want[j], elements(gradient.Value())[0], 1e-6, "seed %d, pass %d", seed, i)
		}
	}
	return nil
}

func TestGradIsRightAnyNumberOfTimes(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		all, passes := formulas(r), make([]pass, 4)
		stock := r.IntN(2 * len(passes)) // in half the graphs, one of the passes is Gorgonia's own
		for i := range passes {
			var err error
			p := newPass(r, all)
			if i == stock {
				p.gradients, err = G.Grad(p.cost.node, p.inputs...)
			} else {
				p.gradients, err = graph.Grad(p.cost.node, p.inputs...)
			}
			require.NoError(t, err, "seed %d", seed)
			passes[i] = p
		}
		require.NoError(t, runPasses(t, seed, passes), "seed %d", seed)
	}
}

func TestRepeatedGorgoniaGradIsRightOrRefused(t *testing.T) {
	outcomes := map[string]int{}
graphs:
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 1))
		all, passes := formulas(r), make([]pass, 2+r.IntN(2))
		apart := true // no pass has reached a node that had a gradient
		for i := range passes {
			var err error
			p := newPass(r, all)
			if p.cost.node.Deriv() != nil {
				continue graphs // G.Grad then does nothing at all, so no check can see it
			}
			for j := range startingWeights {
				apart = apart && (p.cost.weights>>j&1 == 0 || all[j].node.Deriv() == nil)
			}
			if p.gradients, err = G.Grad(p.cost.node, p.inputs...); err != nil {
				continue graphs
			}
			passes[i] = p
		}
		err := runPasses(t, seed, passes)
		if outcomes[fmt.Sprint("apart ", apart, ", refused ", err != nil)]++; err != nil {
			require.ErrorContains(t, err, "call graph.Grad in place of each G.Grad")
			require.False(t, apart, "seed %d is refused, and is right", seed)
		}
	}
	t.Log(outcomes)
	assert.Greater(t, outcomes["apart true, refused false"], 100)
	assert.Greater(t, outcomes["apart false, refused true"], 100)
}

// An actorCritic has a trunk that both losses share.
type actorCritic struct {
	trunk, actorHead, criticHead, actorLoss, criticLoss *G.Node
}

// newActorCritic gives h = trunk·x = 5, the actor's loss (3h)², and the critic's (2h)².
func newActorCritic() (m actorCritic) {
	g := G.NewGraph()
	matrix := func(rows int, xs ...float64) *G.Node { return input(g, f32, ndarray{[]int{rows, len(xs) / rows}, xs}) }
	m.trunk, m.actorHead, m.criticHead = matrix(2, 1, 2), matrix(1, 3), matrix(1, 2)
	h := G.Must(G.Mul(matrix(1, 1, 2), m.trunk))
	loss := func(head *G.Node) *G.Node { return G.Must(G.Sum(G.Must(G.Square(G.Must(G.Mul(h, head)))))) }
	m.actorLoss, m.criticLoss = loss(m.actorHead), loss(m.criticHead)
	return m
}

func TestASecondGorgoniaGradOverASharedTrunkIsRefused(t *testing.T) {
	m := newActorCritic()
	require.NoError(t, errorOf(G.Grad(m.actorLoss, m.trunk, m.actorHead)))
	require.NoError(t, errorOf(G.Grad(m.criticLoss, m.trunk, m.criticHead)))
	assert.ErrorContains(t, errorOf(graph.Compile(m.trunk.Graph())), "call graph.Grad in place of each G.Grad")
	assert.Equal(t, []float64{100}, evaluate(t, m.criticLoss), "the loss alone compiles")
}

// The actor's loss passes through the critic's nodes, but asks for no gradient there.
func TestGorgoniaGradsOverSeparateWeightsCompile(t *testing.T) {
	g := G.NewGraph()
	x, actor, critic := graph.Input(g, "x", vector(1, 2)), graph.Input(g, "actor", vector(3, 4)), graph.Input(g, "critic", vector(5, 6))
	advantage := G.Must(G.Sub(x, G.Must(G.HadamardProd(x, critic))))
	differentiate(t, G.Must(G.HadamardProd(actor, advantage)), actor)
	differentiate(t, G.Must(G.Square(advantage)), critic)
	run(t, g)
	assert.Equal(t, []float64{-4, -10}, gradientOf(t, actor))
	assert.Equal(t, []float64{8, 40}, gradientOf(t, critic))
}

func TestEachProgramGivesASolverItsOwnGradient(t *testing.T) {
	m := newActorCritic()
	actor, err := graph.Grad(m.actorLoss, m.trunk, m.actorHead)
	require.NoError(t, err)
	critic, err := graph.Grad(m.criticLoss, m.trunk, m.criticHead)
	require.NoError(t, err)
	g := m.trunk.Graph()

	run(t, g)
	for n, want := range map[*G.Node][]float64{
		m.actorLoss: {225}, actor[0]: {90, 180}, actor[1]: {150}, m.criticLoss: {100}, critic[0]: {40, 80}, critic[1]: {100},
	} {
		assert.Equal(t, want, elements(n.Value()))
	}
	assert.Error(t, errorOf(m.trunk.Grad()), "it has two")

	forActor, forCritic := compile(t, g, graph.Only(actor...)), compile(t, g, graph.Only(critic...))
	for range 2 {
		require.NoError(t, forActor.RunAll())
		assert.Equal(t, []float64{90, 180}, gradientOf(t, m.trunk))
		require.NoError(t, forCritic.RunAll())
		assert.Equal(t, []float64{40, 80}, gradientOf(t, m.trunk))
	}
}

func TestASecondDerivativeIsRightOrRefused(t *testing.T) {
	second := func(cube func(x *G.Node) *G.Node) ([]*G.Node, error) {
		x := graph.Input(G.NewGraph(), "x", vector(1, 2))
		first, err := graph.Grad(G.Must(G.Sum(cube(x))), x)
		require.NoError(t, err)
		return graph.Grad(G.Must(G.Sum(first[0])), x)
	}
	gradients, err := second(func(x *G.Node) *G.Node { return G.Must(G.Cube(x)) })
	require.NoError(t, err)
	assert.Equal(t, []float64{6, 12}, evaluate(t, gradients[0]))

	_, err = second(func(x *G.Node) *G.Node { return product(x, G.Must(G.Square(x))) })
	assert.ErrorContains(t, err, "is part of a gradient, and has none of its own")
}

func TestGradMendsAndRefusesWhatGorgoniaGetsWrong(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(4, 4))
	y := G.Must(G.Sum(G.Must(G.InverseSqrt(x))))
	for range 2 {
		gradients, err := graph.Grad(y, x)
		require.NoError(t, err)
		requireClose(t, []float64{-1.0 / 16, -1.0 / 16}, evaluate(t, gradients[0]), 1e-6)
	}
	require.NoError(t, errorOf(graph.Grad(G.Must(G.Sum(G.Must(G.OuterProd(x, x)))), x)))
	assert.ErrorContains(t, errorOf(graph.Compile(x.Graph())), "use G.Mul")
}

func TestGradRefusesWhatItCannotDifferentiate(t *testing.T) {
	g := G.NewGraph()
	x, unused := graph.Input(g, "x", vector(1, 2)), graph.Input(g, "unused", vector(1))
	cost := G.Must(G.Sum(x))
	assert.ErrorContains(t, errorOf(graph.Grad(nil, x)), "the cost is nil")
	assert.ErrorContains(t, errorOf(graph.Grad(x, x)), "take its sum or mean")
	assert.ErrorContains(t, errorOf(graph.Grad(cost)), "no input")
	assert.ErrorContains(t, errorOf(graph.Grad(cost, x, cost)), "node 1 is not an input")
	assert.ErrorContains(t, errorOf(graph.Grad(cost, x, unused)), "unused")
}
