package score

import "cmp"

// A Summary is the means by which policies are compared, each from 0 to 1.
type Summary struct {
	SuccessRate     float64 // 0 unless a true centreline judged
	TrackedFraction float64 // with Dice in its place where none did
	Dice            float64
}

// Summarize returns the means over some episodes.
func Summarize(episodes ...Metrics) (s Summary) {
	for _, m := range episodes {
		share := 1 / float64(len(episodes))
		s.SuccessRate += share * indicator(m.Success)
		s.TrackedFraction += share * *cmp.Or(m.TrackedFraction, &m.Dice)
		s.Dice += share * m.Dice
	}
	return s
}
