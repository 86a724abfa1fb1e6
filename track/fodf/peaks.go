package fodf

import (
	_ "embed"
	"math/bits"

	"github.com/clew/clew/graph"
)

//go:embed ptx/peaks.ptx
var peaksPTX string

const (
	// peakShare is how high a peak must stand above the smallest amplitude, as a share of how high the highest does.
	peakShare = 0.5
	// peakCos is the cosine of 25°, the least angle between two peaks.
	peakCos = 0.90630779
	// maxPeaks cannot be passed: caps of 12.5° about the peaks do not overlap, and each is over 1/43 of a hemisphere.
	maxPeaks = 42
)

// A peaksKernel takes points (S, 3), and perhaps their coefficients (S, channels). It gives the peaks at each, highest first and then zeros, as (S, maxPeaks, 3),
// and their number (S).
type peaksKernel struct{ tableSizes }

func (k peaksKernel) CPU(args graph.Args) []graph.Task {
	t, in := k.bind(args.In)
	peaks, counts := graph.Data[[maxPeaks][3]float32](args.Out[0]), graph.Data[int32](args.Out[1])
	none := func(seed int) { peaks[seed], counts[seed] = [maxPeaks][3]float32{}, 0 }
	var given []float32
	if len(in) > 1 {
		given = graph.Data[float32](in[1])
	}
	return t.eachAmplitudes(graph.Data[[3]float32](in[0]), nil, given, 2*t.width, func(seed int, amplitudes []float32, room workspace) {
		t.markMaxima(room.set, amplitudes)
		none(seed)
		for v := t.takePeak(room.set, amplitudes); v >= 0; v = t.takePeak(room.set, amplitudes) {
			peaks[seed][counts[seed]] = t.axis(v)
			counts[seed]++
		}
	}, none)
}

// takePeak returns the highest of the maxima that are left, or -1, and takes away all that are near it.
func (t *tables) takePeak(left []uint64, amplitudes []float32) int {
	v := strongest(left, amplitudes)
	for w, word := range left {
		for ; v >= 0 && word != 0; word &= word - 1 {
			bit := bits.TrailingZeros64(word)
			if cos := dot32(t.axis(v), t.axis(64*w+bit)); cos > peakCos || -cos > peakCos {
				left[w] &^= 1 << bit
			}
		}
	}
	return v
}

// markMaxima sets the bit of each vertex that is high enough, higher than some neighbour and lower than none.
// Zeroing what is under the floor changes no comparison with so high a vertex, so only the base needs it.
func (t *tables) markMaxima(set []uint64, amplitudes []float32) {
	base, largest := amplitudes[0], float32(0)
	for _, a := range amplitudes {
		if a > largest {
			largest = a
		}
		if a < base {
			base = a
		}
	}
	if base < t.peakFloor*largest {
		base = 0
	}
	clear(set)
	least := peakShare * (largest - base)
	for v, a := range amplitudes {
		if a-base < least || a <= 0 || a < t.cutoff {
			continue
		}
		higher, lower := false, false
		for _, n := range t.neighbours[t.neighbours[v]:t.neighbours[v+1]] {
			higher, lower = higher || a > amplitudes[n], lower || a < amplitudes[n]
		}
		if higher && !lower {
			set[v/64] |= 1 << (v % 64)
		}
	}
}

func (k peaksKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	return k.launch(args, peaksPTX, "fodf_peaks", args.Out[1].Bytes/4, k.amplitudesBytes(), func(in []graph.CUDABuffer) []any {
		var given graph.CUDABuffer
		if len(in) > 1 {
			given = in[1]
		}
		return []any{args.Out[0], args.Out[1], in[0], given}
	})
}

// strongest returns the first vertex with the largest amplitude among those whose bit is set, or -1.
func strongest(set []uint64, amplitudes []float32) int {
	best, largest := -1, float32(0)
	for w, word := range set {
		for ; word != 0; word &= word - 1 {
			if v := 64*w + bits.TrailingZeros64(word); amplitudes[v] > largest {
				best, largest = v, amplitudes[v]
			}
		}
	}
	return best
}
