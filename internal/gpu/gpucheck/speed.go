//go:build gpu

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

// clew runs a command on the GPU, with the text of a config file unless that is empty.
func (c *check) clew(ctx context.Context, config string, args ...string) (map[string]any, error) {
	if config != "" {
		path := filepath.Join(c.scratch, "config.toml")
		if err := os.WriteFile(path, []byte(config), 0o666); err != nil {
			return nil, err
		}
		args = append(args, "--config", path)
	}
	return c.result(ctx, filepath.Join(c.bundle, "clew"), append(args, "--device", "cuda", "--json")...)
}

// tinyConfig makes an iteration small enough for the simulator.
const tinyConfig = "steps = 8\n[ppo]\nenvs = 2\nrollout_steps = 2\nminibatch = 4\nepochs = 1\n"

func (c *check) demo(ctx context.Context) {
	config, args := "", []string{"demo", "--out", filepath.Join(c.scratch, "demo")}
	if c.rehearse {
		config, args = tinyConfig, append(args, "--unseen", "1")
	}
	result, err := c.clew(ctx, config, args...)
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
}

// A work is a row of the table: the arguments of "clew bench", a config file's text, and the peer's command.
type work struct{ title, key, clew, config, peer string }

var works = []work{
	{"Environment, 256³, 4,096 lanes (steps/s)", "steps_per_s", "env --size 256 --batch 4096", "", ""},
	// The peer keeps a whole volume for each lane, so 4,096 of them do not fit.
	{"Environment, 256³, 256 lanes (steps/s)", "steps_per_s", "env --size 256 --batch 256", "", "env_jax.py 256 256"},
	{"PPO, 128 envs (steps/s)", "steps_per_s", "train", "", "ppo_torch.py 128"},
	{"PPO, 4,096 envs (steps/s)", "steps_per_s", "train", "[ppo]\nenvs = 4096\nminibatch = 8192\n", "ppo_torch.py 4096"},
	{"strided, batch 64, with backward (ms)", "forward_backward_ms", "net --net strided --batch 64", "", "net_torch.py strided 64"},
	{"strided, batch 1,024, with backward (ms)", "forward_backward_ms", "net --net strided --batch 1024", "", "net_torch.py strided 1024"},
	{"navigator, batch 64, with backward (ms)", "forward_backward_ms", "net --net navigator --batch 64", "", "net_torch.py navigator 64"},
	{"Probabilistic streamlines (points/s)", "points_per_s", "tracts --getter prob --seed-grid 6", "", ""},
	{"Parallel transport (points/s)", "points_per_s", "tracts --getter ptt --seed-grid 4", "", ""},
	{"Residual bootstrap (points/s)", "points_per_s", "tracts --getter boot --seed-grid 4", "", ""},
	{"Deterministic streamlines (points/s)", "points_per_s", "tracts --getter det --seed-grid 6", "", ""},
}

var rehearsedWorks = []work{
	{"Environment (steps/s)", "steps_per_s", "env --size 32 --batch 2", "", "env_jax.py 32 2"},
	{"PPO (steps/s)", "steps_per_s", "train", tinyConfig, "ppo_torch.py 2"},
	{"small, with backward (ms)", "forward_backward_ms", "net --net small --batch 2", "", ""},
}

func (c *check) speed(ctx context.Context) {
	rows, seconds := works, "1"
	if c.rehearse {
		rows, seconds = rehearsedWorks, "0"
	}
	var table strings.Builder
	for _, w := range rows {
		result, err := c.clew(ctx, w.config, strings.Fields("bench "+w.clew+" --seconds "+seconds)...)
		if err != nil {
			c.fail(w.title, err)
			continue
		}
		ours, _ := result[w.key].(float64)
		fmt.Fprintf(&table, "| %s | %.4g | %s |\n", w.title, ours, c.peer(ctx, w, ours))
	}
	c.printf("| Work | Clew | Peer, and Clew's speed over it | The peer as a CUDA graph |\n|---|---|---|---|\n%s", &table)
}

// peer returns the last two cells of a row. A peer that is not installed, or that ran on the CPU, gives no ratio.
func (c *check) peer(ctx context.Context, w work, ours float64) string {
	if w.peer == "" {
		return "none | "
	}
	args := strings.Fields(w.peer)
	args[0] = filepath.Join(c.bundle, "peers", args[0])
	result, err := c.result(ctx, c.python, args...)
	if err != nil {
		lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
		return fmt.Sprintf("not run: `%s` | ", strings.NewReplacer("|", " ", "`", "'").Replace(lines[len(lines)-1]))
	}
	cell := func(key string) string {
		theirs, ok := result[key].(float64)
		ratio := ours / theirs
		switch {
		case !ok:
			return ""
		case result["device"] == "cpu":
			return fmt.Sprintf("%.4g, but on the CPU", theirs)
		case strings.HasSuffix(key, "_ms"):
			ratio = 1 / ratio
		}
		return fmt.Sprintf("%.4g (%v), %.2f×", theirs, result["peer"], ratio)
	}
	return cell(w.key) + " | " + cell("graphed_"+w.key)
}

// products prints the rates of the two kinds of matrix product.
func (c *check) products(ctx context.Context) {
	out, err := c.output(ctx, filepath.Join(c.bundle, "tests", "graph.test"),
		"-test.run=^$", "-test.bench=GPUMatMul", "-test.benchtime=3x", fmt.Sprint("-test.short=", c.rehearse))
	rates := regexp.MustCompile(`(?m)^BenchmarkGPUMatMul/(\w+)/([a-z]+).*\s(\S+) TFLOP/s`).FindAllStringSubmatch(out, -1)
	if err == nil && len(rates) == 0 {
		err = errors.New("the benchmark gave no rates")
	}
	if err != nil {
		c.fail("Timing products", err)
		return
	}
	c.printf("| Rows x columns x depth | Kernel | TFLOP/s |\n|---|---|---|\n")
	for _, rate := range rates {
		c.printf("| %s |\n", strings.Join(rate[1:], " | "))
	}
}
