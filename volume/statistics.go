package volume

import "math"

// Statistics describe the values of an array that are not NaN.
type Statistics struct {
	Sum, Min, Max float64 // with no such values, 0, +Inf and -Inf
	NaNs          int     // the number of the others
}

// StatisticsOf returns those of an array, such as a Volume's Data.
func StatisticsOf(data []float32) Statistics {
	s := Statistics{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, value := range data {
		if v := float64(value); math.IsNaN(v) {
			s.NaNs++
		} else {
			s.Sum, s.Min, s.Max = s.Sum+v, min(s.Min, v), max(s.Max, v)
		}
	}
	return s
}

// LengthMM returns the length of the straight lines through a path's points.
func LengthMM(path []World) (length float64) {
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		length += math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2])
	}
	return length
}
