// Package expr writes formulas over graph nodes without an error check after every step.
//
// [In] makes a [Scope] for a graph, and [Scope.Wrap] brings a node into it as an [X]. Each method of that adds a node or a
// few. Operands broadcast by NumPy's rule and must have one dtype, which a plain number takes on. The first error sticks to
// the Scope and makes every later step do nothing, so return x.Node with [Scope.Err].
package expr
