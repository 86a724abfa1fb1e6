package prepare

import (
	"math"
	"slices"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
)

// chooseWindow returns the published window, widened upward if it would saturate a quarter of the lumen, and downward
// if three quarters: gas in less than that is not worth the contrast that the walls would lose.
func chooseWindow(scan *volume.Volume, t *tube, depthMM []float32) [2]float64 {
	window := wallmap.SoftTissue
	if limits, ok := narrowRange(scan.Data, (window[1]-window[0])/10); ok {
		return limits // normalised already, and not in Hounsfield units
	}

	var lumen []float64
	toScan := between(t.affine, scan.Affine)
	for i, depth := range depthMM {
		if float64(depth) >= t.radiusMM/2 {
			lumen = append(lumen, float64(scan.Data[scan.Shape.Index(toScan(t.Voxel(i)).Voxel())]))
		}
	}
	const headroom = 0.1
	if quantile(lumen, 0.75) > window[1] {
		top := quantile(lumen, 0.99)
		window[1] = 10 * math.Ceil((top+headroom*(top-window[0]))/10)
	}
	if quantile(lumen, 0.75) < window[0] {
		bottom := quantile(lumen, 0.01)
		window[0] = 10 * math.Floor((bottom-headroom*(window[1]-bottom))/10)
	}
	return window
}

// narrowRange returns the least and greatest values, if they differ, but by less than span.
func narrowRange(data []float32, span float64) (limits [2]float64, ok bool) {
	limits = [2]float64{math.Inf(1), math.Inf(-1)}
	for block := range slices.Chunk(data, 1<<12) {
		limits = [2]float64{min(limits[0], float64(slices.Min(block))), max(limits[1], float64(slices.Max(block)))}
		if limits[1]-limits[0] >= span {
			return limits, false
		}
	}
	return limits, limits[1] > limits[0]
}

// sharedWindow returns the narrowest window that holds every subject's.
func sharedWindow(members []*member) [2]float64 {
	window := members[0].window
	for _, m := range members {
		window = [2]float64{min(window[0], m.window[0]), max(window[1], m.window[1])}
	}
	return window
}

// quantile sorts the values, of which there must be some, and interpolates between them.
func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	whole, fraction := math.Modf(q * float64(len(values)-1))
	below, above := values[int(whole)], values[min(int(whole)+1, len(values)-1)]
	return below + fraction*(above-below)
}

// roundDigits rounds a number that is not negative to n significant digits.
func roundDigits(x float64, n int) float64 {
	if x == 0 {
		return 0
	}
	scale := math.Pow10(n - 1 - int(math.Floor(math.Log10(x))))
	return math.Round(x*scale) / scale
}
