// Package graph compiles a Gorgonia graph into a program that runs without allocating and updates its state in
// place.
//
// [Compile] takes Gorgonia's everyday ops, the ops made by [Apply], and the gradients of both. It orders the
// work, fuses elementwise chains, and plans one arena for every computed value. The [Program] it returns is a
// G.VM. After a run, the graph's roots, its costs and gradients, and the nodes given to [Keep] hold their values.
//
// # State
//
// A [State] lives across runs. An op that writes it takes one version and yields the next as its node. The
// compiler puts the readers of a version before the write that ends it. Where no such order exists the state
// would have to be copied, and that is an error naming both nodes, unless [AllowCopies] is given.
//
// # Writing an op
//
// An [Op] is a function that checks its inputs and lowers them with a [Builder] to views, elementwise
// functions, reductions, matrix products and calls of its own [Kernel]. From that one function, Apply derives
// the node's shape and its behaviour on Gorgonia's own machines.
//
// # Faults of Gorgonia
//
// A program computes the graph that Gorgonia built. In v0.9.18 that graph is wrong for the gradients of Log2,
// InverseSqrt and OuterProd. Gorgonia also merges nodes that differ: SoftMax and LogSoftMax of one node, slices
// whose bounds are equal modulo 256, unnamed inputs of one shape, and constants that print alike. It merges no
// node made by Apply or [Input].
package graph
