// Package agent holds policy and value networks, and the policy file that carries one with all that tracking
// needs.
//
// A [Network] owns its weights. [Network.Nodes] puts them in a graph without copying, so any number of programs
// can share them. The policy is a Beta distribution over each of an action's three numbers.
package agent
