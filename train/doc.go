// Package train trains a policy with PPO, as two compiled programs that share their state on one device.
//
// The rollout program observes, acts, steps the environment and appends to storage. The update program
// estimates advantages, gathers a shuffled minibatch, and takes a step of AdamW along the gradient of the loss.
// Counters, random state and the learning rate live in that state, so an iteration is two calls that allocate
// nothing, and then a read of the metrics.
//
// A [Learner] does that on any env.Environment, and a [Trainer] on cases, an iteration at a time. [Run] trains into a run
// folder, with checkpoints and logs. Given a cluster.Group, each divides the environments between its ranks and adds up
// their gradients.
package train
