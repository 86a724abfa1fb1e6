// Command imitate teaches a new policy to steer for the true centrelines of the cases that it is given. "make policy" runs it.
//
// The policy makes its own moves, so it also learns to come back from where its errors lead: DAgger (Ross, Gordon and Bagnell, 2011).
// Its critic is left untrained. Most errors in bowel are jumps through a faint shared wall, and a target at every step teaches a
// network to see those far sooner than PPO's rare failures do.
//
// This is the mean share of a synthetic tube that one attempt follows, over 8 attempts in each of 24 scans of 2 m. The rows are one run
// each, on 272 phantoms and 160 simulated bowels, and two seeds of the first differ by 0.01 or less.
//
//	                                                     hard bowel  simulated bowel
//	small at patch 8³, 3 million steps of PPO            0.16        0.08
//	  with no bowel among its cases                      0.16        0.08
//	  twice as wide                                      0.17        0.08
//	  with a GRU                                         0.14        0.09
//	  with no coarse channels                            0.15        0.08
//	  at patch 12³                                       0.16        0.12
//	  on voxels of 1.3 mm, for 1.8                       0.11        0.07
//	  on phantoms alone for the first third              0.16        0.09
//	  by imitation for the first third                   0.19        0.11
//	deep at patch 12³, 6 million steps of imitation      0.71        0.38
//	  and then half a million of PPO                     0.66        0.37
package main

import (
	"context"
	"flag"
	"log"

	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

func main() {
	settings := flag.String("config", "", "take the network and the rules from this TOML `file`")
	steps := flag.Int("steps", 10_000_000, "take this many steps of the environment")
	out := flag.String("out", "imitated.safetensors", "write the policy to this `file`")
	flag.Parse()
	if err := run(*settings, *steps, *out, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(settings string, steps int, out string, files []string) error {
	config, err := train.ReadConfig(settings)
	if err != nil {
		return err
	}
	cases := make([]*volume.Case, len(files))
	for i, file := range files {
		if cases[i], err = volume.ReadCase(file); err != nil {
			return err
		}
	}
	policy, err := imitate(context.Background(), cases, config, steps, func(done int, errorVox float64) {
		log.Printf("step %d: moves are off by %.3f voxels", done, errorVox)
	})
	if err != nil {
		return err
	}
	return policy.Write(out)
}
