// Package env has what PPO needs of any [Environment], and the tube-following environment, as nodes of a Gorgonia graph.
//
// An agent stands on a voxel of a case and must reach the tube's other end. It sees patches around itself,
// by default of the image, the wall map and its own path. Its action, in [0, 1]³, is a move. The [Rules]
// say what a move earns and what ends an episode. A lane whose episode ends starts the next in the same step.
//
// An [Env] holds the cases and the lanes' state. [Env.Nodes] puts it in a graph, to be compiled together with a
// policy. A [Runner] is the same environment behind plain Reset and Step calls, for a learner of your own.
// A [Term] adds to the reward, and a [Channel] or a [Feature] to the observation.
//
// No step and no reset touches a whole volume.
package env
