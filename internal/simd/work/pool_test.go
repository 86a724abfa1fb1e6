package work

import (
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryItemRunsOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 5} {
		pool := NewPool(threads)
		for round, items := range []int{0, 1, 2, 3, 17, 1000, 64, 5} {
			if round == 5 {
				time.Sleep(20 * time.Millisecond) // lets the workers fall asleep
			}
			runs := make([]int, items)
			task := Task{Items: items, Cost: 1e5, Scratch: 3 + round, Run: func(scratch []float32, lo, hi int) {
				assert.Len(t, scratch, 3+round)
				assert.Zero(t, uintptr(unsafe.Pointer(&scratch[0]))%64)
				for i := lo; i < hi; i++ {
					scratch[0] = float32(i)
					runs[i]++
				}
			}}
			for range 50 {
				pool.Run(&task)
			}
			for i, n := range runs {
				require.Equal(t, 50, n, "item %d of %d on %d threads", i, items, threads)
			}
		}
		pool.Close()
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	pool := NewPool(2)
	defer pool.Close()
	task := Task{Items: 64, Cost: 1e5, Run: func([]float32, int, int) {}}
	assert.Zero(t, testing.AllocsPerRun(100, func() { pool.Run(&task) }))
}

func TestPanicReachesTheCallerAndThePoolSurvives(t *testing.T) {
	pool := NewPool(3)
	defer pool.Close()
	assert.PanicsWithValue(t, "bad item", func() {
		pool.Run(&Task{Items: 24, Cost: 1e6, Run: func([]float32, int, int) { panic("bad item") }})
	})
	done := make([]bool, 24)
	pool.Run(&Task{Items: 24, Cost: 1e6, Run: func(_ []float32, lo, hi int) {
		for i := lo; i < hi; i++ {
			done[i] = true
		}
	}})
	assert.NotContains(t, done, false)
}
