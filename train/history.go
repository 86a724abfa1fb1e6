package train

import (
	"math"
	"slices"
	"strconv"

	"github.com/clew/clew/train/internal/run"

	"github.com/clew/clew/internal/picture"
)

// A History holds the metrics of a run's iterations, in order. Append to one from [RunOptions.Progress] or after
// [Trainer.Iterate], and a notebook shows it as learning curves.
type History []Metrics

// PNG draws the curves that [Run] writes to learning-curve.png.
func (h History) PNG() []byte { return picture.CurvesPNG(h.curves()) }

// readHistory reads, from metrics.csv, what the curves show.
func readHistory(path string) (h History, _ error) {
	err := run.ReadTable(path, []string{"steps", "reward", "episodes", "goals", "episode_length_mm"}, math.MaxInt, func(cells []string) {
		number := func(i int) float64 {
			x, _ := strconv.ParseFloat(cells[i], 64) // an empty cell, for no episodes, is not drawn
			return x
		}
		h = append(h, Metrics{Steps: int(number(0)), Reward: number(1), Episodes: int(number(2)), Goals: int(number(3)), EpisodeLengthMM: number(4)})
	})
	return h, err
}

func (h History) writeCurve(path string) error {
	xLabel, x, series := h.curves()
	return picture.Curves(path, xLabel, x, series)
}

// curves pools neighbouring iterations, since few episodes end in any one of them.
func (h History) curves() (xLabel string, x []float64, series []picture.Series) {
	const points = 60
	var steps, reward, goals, lengthMM []float64
	for pool := range slices.Chunk(h, max((len(h)+points-1)/points, 1)) {
		var sum Metrics
		for _, m := range pool {
			sum.Reward += m.Reward
			if m.Episodes > 0 {
				sum.Episodes, sum.Goals = sum.Episodes+m.Episodes, sum.Goals+m.Goals
				sum.EpisodeLengthMM += m.EpisodeLengthMM * float64(m.Episodes)
			}
		}
		steps = append(steps, float64(pool[len(pool)-1].Steps)/1000)
		reward = append(reward, sum.Reward/float64(len(pool)))
		goals = append(goals, 100*float64(sum.Goals)/float64(sum.Episodes))
		lengthMM = append(lengthMM, sum.EpisodeLengthMM/float64(sum.Episodes))
	}
	return "thousands of steps", steps, []picture.Series{
		{Name: "Reward per step", Y: reward},
		{Name: "Training episodes that reach the goal, %", Y: goals},
		{Name: "Episode length, mm", Y: lengthMM},
	}
}
