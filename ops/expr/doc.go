// Package expr writes formulas over graph nodes without an error check after every step.
//
// Each method adds one node. The first error sticks to the Scope, and makes every later step do nothing.
package expr
