package train

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/clew/clew/internal/atomicfile"
	"github.com/clew/clew/internal/picture"
)

// A History holds the metrics of a run's iterations, in order. Append to one from [Options.Progress] or after
// [Trainer.Iterate], and a notebook shows it as learning curves.
type History []Metrics

// PNG draws the curves that [Run] writes to learning-curve.png.
func (h History) PNG() []byte { return picture.CurvesPNG(h.curves()) }

var columns = []struct {
	name  string
	value func(m Metrics) float64
}{
	{"steps", func(m Metrics) float64 { return float64(m.Steps) }},
	{"reward", func(m Metrics) float64 { return m.Reward }},
	{"episodes", func(m Metrics) float64 { return float64(m.Episodes) }},
	{"goals", func(m Metrics) float64 { return float64(m.Goals) }},
	{"nan_actions", func(m Metrics) float64 { return float64(m.NaNActions) }},
	{"episode_return", func(m Metrics) float64 { return m.EpisodeReturn }},
	{"episode_steps", func(m Metrics) float64 { return m.EpisodeSteps }},
	{"episode_length_mm", func(m Metrics) float64 { return m.EpisodeLengthMM }},
	{"policy_loss", func(m Metrics) float64 { return m.PolicyLoss }},
	{"value_loss", func(m Metrics) float64 { return m.ValueLoss }},
	{"entropy", func(m Metrics) float64 { return m.Entropy }},
	{"divergence", func(m Metrics) float64 { return m.Divergence }},
	{"clipped_share", func(m Metrics) float64 { return m.ClippedShare }},
	{"grad_norm", func(m Metrics) float64 { return m.GradNorm }},
	{"learning_rate", func(m Metrics) float64 { return m.LearningRate }},
}

// writeTable writes a row for each iteration. A mean over no episodes is an empty cell.
func (h History) writeTable(path string) error {
	rows := make([][]string, 1+len(h))
	for _, column := range columns {
		rows[0] = append(rows[0], column.name)
		for i, m := range h {
			cell := ""
			if x := column.value(m); x == math.Trunc(x) {
				cell = strconv.FormatFloat(x, 'f', 0, 64)
			} else if !math.IsNaN(x) {
				cell = strconv.FormatFloat(x, 'g', 6, 64)
			}
			rows[1+i] = append(rows[1+i], cell)
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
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
