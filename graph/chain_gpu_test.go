//go:build gpu

package graph_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
	"pgregory.net/rapid"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
)

// The CPU's own tests, with the same references and tolerances.
func TestGPUPassesTheCPUsTests(t *testing.T) {
	testDevice = gputest.Device(t)
	defer func() { testDevice = nil }()
	for name, test := range map[string]func(*testing.T){
		"EveryFn": TestEveryFnOnEveryDtype, "Select": TestSelect, "NaN": TestNaNInElementwiseFunctions,
		"Cast": TestCastBetweenAllDtypes, "Saturation": TestCastOfFloatsSaturates, "Integers": TestIntegersMoveBitForBit,
		"Views": TestViews, "Const": TestConst, "Builtins": TestBuiltinValues, "Comparisons": TestBuiltinComparisons,
		"Read": TestBuiltinRead, "SharedGradient": TestSolverStepsInputsThatShareAGradient,
		"RunCarriesState": TestRunCarriesStateOn, "SharedState": TestProgramsShareAState, "LetMovesState": TestLetMovesAState,
		"Swap": TestSwapOfTwoStatesTakesOneCopy, "FusedWrites": TestWritesThatAChainOverwritesAreOneStep,
		"CheckFinite": TestCheckFiniteNamesTheFirstNodeToGoWrong, "Profile": TestProfileRunsTheProgramAndListsEveryStep,
		"MaxPool": TestMaxPool, "MaxPoolTies": TestMaxPoolOfTiesNaNAndPadding, "Dropout": TestDropout,
		"DropoutMasks": TestDropoutMasksArePhiloxs, "BatchNorm": TestBatchNorm, "Statistics": TestBatchNormKeepsRunningStatistics,
		"NotKept": TestANodeThatWasNotKeptSaysSo, "Let": TestLetBetweenRuns, "LetSwaps": TestLetSwapsTwoStates,
		"LetResult": TestAResultCanBeTheNextInput, "LetAcross": TestAResultCanBeAnotherProgramsInput,
		"Groups": TestGroups, "RandomGroups": TestRandomBatchesMatchAFunctionalEvaluation, "Folds": TestActivationsFoldIntoProducts,
		"WrittenInput": TestAKernelThatWritesItsInputIsAnError, "WatchedRuns": TestAWatchedProgramMakesEveryRun,
		"ConvolutionFolds": TestConvolutionsTakeOverTheirNeighboursWork,
	} {
		t.Run(name, test)
	}
}

// everyChain adds every function and cast on every dtype that takes it, on operands of one shape.
func everyChain(g *G.ExprGraph, n int) (nodes []*G.Node) {
	for _, dtype := range dtypes {
		a, b := input(g, dtype, counting(n)), input(g, dtype, random(1, 1, 5, n))
		for fn, c := range fnCases {
			if y, err := graph.Apply(graph.Op{Lower: mapping(fn)}, []*G.Node{a, b}[:c.operands]...); err == nil {
				nodes = append(nodes, y)
			}
		}
		for _, to := range dtypes {
			nodes = append(nodes, apply(func(b *graph.Builder, in []graph.Value) graph.Value {
				return b.Map(graph.Select, b.Cast(in[1], tensor.Bool), b.Cast(in[0], to), b.Scalar(to, 1))
			}, a, b))
		}
	}
	return nodes
}

func TestGPUChainsAssemble(t *testing.T) {
	var recorder gputest.Recorder
	g := G.NewGraph()
	everyChain(g, 5)
	wide := input(g, f32, counting(64, 128))
	mapped(graph.Tanh, mapped(graph.Add, wide, slice(wide, 1, 3, 4)))
	run(t, g, graph.On(recorder.Device()))
	recorder.Assemble(t)
}

func TestGPUWideChainsReadEveryKindOfView(t *testing.T) {
	g := G.NewGraph()
	x, row := input(g, f32, random(1, -2, 2, 67, 68)), input(g, f32, random(2, -2, 2, 68))
	flags := input(g, tensor.Bool, random(3, 0, 2, 67, 1).each(math.Floor))
	flat := reshape(x, 67*68)
	for name, y := range map[string]*G.Node{
		"broadcast": mapped(graph.Select, flags, mapped(graph.Mul, x, row), mapped(graph.Sub, x, slice(row, 0, 5, 6))),
		"aligned":   mapped(graph.Add, slice(flat, 0, 4, 4504), slice(flat, 0, 8, 4508)),
		"unaligned": mapped(graph.Add, slice(flat, 0, 1, 4501), slice(flat, 0, 8, 4508)),
	} {
		want := evaluate(t, y)
		run(t, g, graph.Only(y), graph.On(gputest.Device(t)))
		assert.Equal(t, want, elements(y.Value()), name)
	}
}

func TestGPURandomGraphsMatchAFunctionalEvaluation(t *testing.T) {
	device := gputest.Device(t)
	for seed := range 40 {
		rapid.Custom(func(r *rapid.T) bool {
			g, drawn := drawGraph(r, [][]int{{2, 2, 2}, {3, 3, 3}, {1, 4, 4}, {3, 5, 2}, {9, 9, 9}})
			last := []int{len(drawn.terms) - 1}
			wanted := []*G.Node{drawn.terms[last[0]].node}
			for _, c := range drawn.cells {
				wanted = append(wanted, drawn.terms[c.latest].node)
			}
			p := compile(t, g, graph.On(device), graph.Only(wanted...), graph.AllowCopies())
			got := drawn.observe(p, last, 3)
			require.Equal(t, -1, firstDifference(drawn.expect(last, 3), got, false), "seed %d", seed)
			return true
		}).Example(seed)
	}
}
