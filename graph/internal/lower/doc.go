// Package lower turns a Gorgonia graph into the steps of a plan.Builder. [Graph] picks the nodes that a program needs
// and lowers each: Gorgonia's own ops by the rules here, and those made by [Apply] by their own function.
//
// It also holds what must be known of Gorgonia's differentiation to mend or refuse its wrong gradients, and runs an op
// of ours on Gorgonia's machines, by compiling it alone for the CPU.
package lower
