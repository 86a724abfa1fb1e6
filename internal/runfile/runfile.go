// Package runfile names the files of a run folder, beside train.ConfigFile and agent.PolicyFile.
package runfile

// The files.
const (
	Checkpoint = "checkpoint.clew"
	Previous   = "checkpoint.previous.clew"
	Best       = "best.safetensors"
	Metrics    = "metrics.csv"
	Events     = "events.out.tfevents.0.clew"
	Curve      = "learning-curve.png"
	Lock       = ".lock"
)
