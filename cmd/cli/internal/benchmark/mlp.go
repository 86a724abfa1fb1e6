package benchmark

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

const mlpBatch = 256

var mlpWidths = []int{784, 256, 256, 10}

// MLP times the loss and gradients of a 784-256-256-10 classifier at batch 256, written in stock Gorgonia ops
// and compiled for the device.
func MLP(ctx context.Context, minTime time.Duration, device graph.Device) (Pass, error) {
	m, err := newMLP(mlpBatch, mlpWidths)
	if err != nil {
		return Pass{}, err
	}
	seconds, err := secondsPerRun(ctx, minTime, device, m.outputs)
	return Pass{1000 * seconds, m.flops.forwardBackward}, err
}

// MLPOnTape times the same graph on Gorgonia's TapeMachine.
func MLPOnTape(ctx context.Context, minTime time.Duration) (Pass, error) {
	m, err := newMLP(mlpBatch, mlpWidths)
	if err != nil {
		return Pass{}, err
	}
	machine := m.tapeMachine()
	defer machine.Close()
	seconds, err := medianSeconds(ctx, minTime, func() error {
		machine.Reset()
		return machine.RunAll()
	})
	return Pass{1000 * seconds, m.flops.forwardBackward}, err
}

type mlp struct {
	outputs G.Nodes // the loss, then the gradient of each layer's weight and bias
	flops   flops
}

// newMLP builds dense layers with ReLU between them and a softmax cross-entropy loss, on fixed random data.
func newMLP(batch int, widths []int) (m mlp, err error) {
	g, random := G.NewGraph(), rand.New(rand.NewPCG(0, 0))
	matrix := func(name string, rows, columns int, element func(i int) float64) *G.Node {
		data := make([]float32, rows*columns)
		for i := range data {
			data[i] = float32(element(i))
		}
		value := tensor.New(tensor.WithShape(rows, columns), tensor.WithBacking(data))
		return G.NewMatrix(g, tensor.Float32, G.WithName(name), G.WithShape(rows, columns), G.WithValue(value))
	}
	normal := func(deviation float64) func(int) float64 {
		return func(int) float64 { return deviation * random.NormFloat64() }
	}

	x := matrix("images", batch, widths[0], normal(1))
	var parameters G.Nodes
	for i, out := range widths[1:] {
		in := widths[i]
		if i > 0 {
			x = G.Must(G.Rectify(x))
		}
		weight := matrix(fmt.Sprint("weight ", i), in, out, normal(math.Sqrt(2/float64(in))))
		bias := matrix(fmt.Sprint("bias ", i), 1, out, normal(0.1))
		x = G.Must(G.BroadcastAdd(G.Must(G.Mul(x, weight)), bias, nil, []byte{0}))
		parameters = append(parameters, weight, bias)
		m.flops.addLayer(in*out, batch, i == 0)
	}
	classes := widths[len(widths)-1]
	labels := matrix("labels", batch, classes, func(i int) float64 {
		if i/classes%classes == i%classes {
			return 1
		}
		return 0
	})
	logLikelihood := G.Must(G.Sum(G.Must(G.HadamardProd(G.Must(G.LogSoftMax(x)), labels)), 1))
	loss := G.Must(G.Neg(G.Must(G.Mean(logLikelihood))))
	gradients, err := G.Grad(loss, parameters...)
	m.outputs = append(G.Nodes{loss}, gradients...)
	return m, err
}

// tapeMachine gives Gorgonia its fastest setup. G.Grad leaves the unwanted gradients of the images and labels in
// the graph, so the machine gets only what the outputs need. It binds no dual values, which would cost a further
// pass over every gradient.
func (m mlp) tapeMachine() G.VM {
	return G.NewTapeMachine(m.outputs[0].Graph().ExactSubgraphRoots(m.outputs...))
}
