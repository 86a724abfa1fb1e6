// Package trace reads recorded episodes and replays them, to compare the environment with another
// implementation step by step.
package trace
