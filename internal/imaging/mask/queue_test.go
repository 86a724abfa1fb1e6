package mask

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQueueMatchesASortedList(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 10 {
		var q queue
		var times, waiting []float32
		now := float32(0)
		for step := 0; step < 3000 || len(waiting) > 0; step++ {
			if step < 3000 && (len(waiting) == 0 || r.IntN(5) < 3) {
				time := now + float32(r.IntN(4))*float32(math.Pow(10, 2-9*r.Float64()))
				q.push(time, len(times))
				times, waiting = append(times, time), append(waiting, time)
				continue
			}
			slices.Sort(waiting)
			time, at := q.pop()
			require.Equal(t, waiting[0], time)
			require.Equal(t, times[at], time)
			now, waiting, times[at] = time, waiting[1:], -1
			require.Equal(t, len(waiting), q.len)
		}
	}
}
