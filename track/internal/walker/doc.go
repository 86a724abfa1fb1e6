// Package walker steers the engine's lanes with a policy, under the environment's tracking rules.
//
// Each step applies the network to a few views of every lane (network.go), takes their vote (vote.go) and makes that
// move. A walk with no goal begins along the clearest line (clearest.go), and gives up at a dead end (deadend.go).
// A [Walker] is the getter of a Propagator's seeds, and also makes a Tracker's attempts.
package walker
