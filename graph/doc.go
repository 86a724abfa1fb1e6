// Package graph compiles a Gorgonia graph into a program that runs without allocating and updates its state in
// place.
//
// [Compile] takes Gorgonia's everyday ops, the ops made by [Apply], and the gradients of both. It orders the
// work, fuses elementwise chains, joins small steps into one launch, and plans one arena for every computed value. The
// [Program] it returns is a G.VM. After a run, the graph's roots, its costs and gradients, and the nodes given to [Keep]
// hold their values. Any other node holds a [NotKept].
//
// # Gradients
//
// [Grad] differentiates any number of costs over the same weights. G.Grad is right once for each node: a later call
// passes over what an earlier one reached, and Compile refuses the gradients below such a node. It does so even if the
// call asked for none of them, since the graph does not show which it asked for.
//
// # State
//
// A [State] lives across runs. An op that writes it takes one version and yields the next as its node. The
// compiler puts the readers of a version before the write that ends it. Where no such order exists the state
// would have to be copied, and that is an error naming both nodes, unless [AllowCopies] is given.
// A program does every write in its graph, but for those given to [Drop].
//
// # Writing an op
//
// An [Op] is a function that checks its inputs and lowers them with a [Builder] to views, elementwise
// functions, reductions, matrix products and calls of its own [Kernel]. From that one function, Apply derives
// the node's shape and its behaviour on Gorgonia's own machines. Build [Op], [Call], [Task] and [Launch] with field
// names: a later release may add fields, whose zero values will change nothing.
//
// # Faults of Gorgonia
//
// Gorgonia v0.9.18 gets the gradients of Log2, InverseSqrt, Dropout and an image's BatchNorm outside training wrong, and
// AveragePool2D altogether. A program gives the right values.
// Compile refuses the gradients that it cannot mend, and says what to write instead: those
// of OuterProd, and of a Pow whose base is a softmax.
//
// Other faults leave no trace in the graph, so a program computes what Gorgonia built:
//   - G.Log of a SoftMax, or of a product with one, turns that node into a LogSoftMax for all its readers. To use both
//     p and log p, call G.UseNonStable before building the graph.
//   - G.Grad of a cost that was part of an earlier call's cost returns that call's gradients. [Grad] is right.
//   - The gradient of Max goes in full to each of the elements that tie.
//   - Nodes that differ can merge: SoftMax and LogSoftMax of one node, two Dropouts of one node, slices whose bounds
//     are equal modulo 256, unnamed inputs of one shape, and constants that print alike. No node made by Apply or
//     [Input] merges.
//
// MaxPool2D with four pads puts the second and the fourth before the image, as Gorgonia's own op does.
// It passes a NaN on, where that op drops it.
package graph
