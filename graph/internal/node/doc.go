// Package node reads Gorgonia's nodes and values: a built-in op's settings, a node's inputs, the memory of a value,
// and a name to give in a message. No other package touches Gorgonia's unexported fields.
package node
