//go:build gpu

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// result runs a command that prints one JSON object.
func (c *check) result(ctx context.Context, name string, args ...string) (fields map[string]any, err error) {
	out, err := c.output(ctx, name, args...)
	if err == nil {
		err = json.Unmarshal([]byte(out), &fields)
	}
	return fields, err
}

func (c *check) clew(ctx context.Context, args ...string) (map[string]any, error) {
	return c.result(ctx, filepath.Join(c.bundle, "clew"), append(args, "--device", "cuda", "--json")...)
}

// tinyConfig makes an iteration small enough for the simulator.
const tinyConfig = "steps = 8\n[ppo]\nenvs = 2\nrollout_steps = 2\nminibatch = 4\nepochs = 1\n"

// withScratch gives run a temporary folder that holds tiny.toml.
func (c *check) withScratch(run func(dir string)) {
	dir, err := os.MkdirTemp("", "clew-gpu-check")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.WriteFile(filepath.Join(dir, "tiny.toml"), []byte(tinyConfig), 0o666)
	}
	if err != nil {
		c.fail("Making a temporary folder", err)
		return
	}
	run(dir)
}

func (c *check) demo(ctx context.Context) {
	c.withScratch(func(dir string) {
		args := []string{"demo", "--out", dir}
		if c.rehearse {
			args = append(args, "--config", filepath.Join(dir, "tiny.toml"), "--unseen", "1")
		}
		result, err := c.clew(ctx, args...)
		if rate, _ := result["success_rate"].(float64); err == nil && rate < 0.9 && !c.rehearse {
			err = fmt.Errorf("it tracked %v of %v episodes, which is under 90%%", result["successes"], result["episodes"])
		}
		if err != nil {
			c.fail("The demo", err)
			return
		}
		training, _ := result["training"].(map[string]any)
		c.printf("Tracked %v of %v unseen episodes, after training for %.1f s on %v.\n",
			result["successes"], result["episodes"], training["seconds"], training["device"])
	})
}

func (c *check) speed(ctx context.Context) {
	c.withScratch(func(dir string) {
		type work struct{ title, key, clew, peer string }
		works := []work{
			{"Environment, 256³, 4,096 lanes (steps/s)", "steps_per_s", "env --size 256 --batch 4096", ""},
			// The peer keeps a whole volume for each lane, so 4,096 of them do not fit.
			{"Environment, 256³, 256 lanes (steps/s)", "steps_per_s", "env --size 256 --batch 256", "env_jax.py 256 256"},
			{"PPO, default recipe (steps/s)", "steps_per_s", "train", "ppo_torch.py"},
			{"strided, batch 64, with backward (ms)", "forward_backward_ms", "net --net strided --batch 64", "net_torch.py strided"},
			{"navigator, batch 64, with backward (ms)", "forward_backward_ms", "net --net navigator --batch 64", "net_torch.py navigator"},
		}
		var extra []string
		if c.rehearse {
			extra = []string{"--seconds", "0"}
			works = []work{
				{"Environment (steps/s)", "steps_per_s", "env --size 32 --batch 2", "env_jax.py 32 2"},
				{"PPO (steps/s)", "steps_per_s", "train", "ppo_torch.py"},
				{"small, with backward (ms)", "forward_backward_ms", "net --net small --batch 2", ""},
			}
		}

		var table strings.Builder
		for _, w := range works {
			args := append(strings.Fields("bench "+w.clew), extra...)
			if c.rehearse && w.clew == "train" {
				args = append(args, "--config", filepath.Join(dir, "tiny.toml"))
			}
			result, err := c.clew(ctx, args...)
			if err != nil {
				c.fail(w.title, err)
				continue
			}
			ours, _ := result[w.key].(float64)
			fmt.Fprintf(&table, "| %s | %.4g | %s |\n", w.title, ours, c.peer(ctx, w.peer, w.key, ours))
		}
		c.printf("| Work | Clew | Peer | Clew's speed over the peer's |\n|---|---|---|---|\n%s", &table)
	})
}

// peer returns the last two cells of a row. A peer that is not installed, or that ran on the CPU, gives no ratio.
func (c *check) peer(ctx context.Context, command, key string, ours float64) string {
	if command == "" {
		return "none | "
	}
	args := strings.Fields(command)
	args[0] = filepath.Join(c.bundle, "peers", args[0])
	result, err := c.result(ctx, c.python, args...)
	if err != nil {
		lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
		return fmt.Sprintf("not run: `%s` | ", strings.NewReplacer("|", " ", "`", "'").Replace(lines[len(lines)-1]))
	}
	theirs, _ := result[key].(float64)
	if result["device"] == "cpu" {
		return fmt.Sprintf("%.4g, but on the CPU | ", theirs)
	}
	ratio := ours / theirs
	if strings.HasSuffix(key, "_ms") {
		ratio = 1 / ratio
	}
	return fmt.Sprintf("%.4g (%v) | %.2f×", theirs, result["peer"], ratio)
}
