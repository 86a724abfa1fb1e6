package mustpass

import (
	"math/rand/v2"
	"slices"
)

// shortestRound orders the nodes from the first to the last, by reversing and swapping runs of them under annealing.
func shortestRound(between [][]float64) []int {
	n := len(between)
	cost := func(a, b int) float64 { return min(between[a][b], between[b][a]) }
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	random, tries, temperature := rand.New(rand.NewPCG(0, 0)), min(1500*n*n, 1e8), 0.5
	for try := 0; try < tries && n > 3; try++ {
		temperature *= 1 - 5/float64(tries)
		cuts := [3]int{1 + random.IntN(n-1), 1 + random.IntN(n-1), 1 + random.IntN(n-1)}
		slices.Sort(cuts[:])
		i, j, k, allowed := cuts[0], cuts[1], cuts[2], temperature*random.ExpFloat64()
		join := func(a, b int) float64 { return cost(order[a], order[b]) }
		switch {
		case i == j:
		case join(i-1, j-1)+join(i, j)-join(i-1, i)-join(j-1, j) < allowed:
			slices.Reverse(order[i:j])
		case j < k && join(i-1, j)+join(k-1, i)+join(j-1, k)-join(i-1, i)-join(j-1, j)-join(k-1, k) < allowed:
			copy(order[i:k], slices.Concat(order[j:k], order[i:j]))
		}
	}
	return order
}
