package memory

import (
	"testing"
	"testing/fstest"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/stretchr/testify/assert"
)

func TestAControlGroupLowersTheLimitAndHasNoSwap(t *testing.T) {
	const installed, swap = 8e9, 1e9
	for name, c := range map[string]struct {
		bytes uint64
		err   error
		want  string
	}{
		"no group":           {0, memlimit.ErrNoCgroup, "this machine's 9.0 GB"},
		"no limit":           {0, memlimit.ErrNoLimit, "this machine's 9.0 GB"},
		"above what is here": {16e9, nil, "this machine's 9.0 GB"},
		"below it":           {3e9, nil, "the 3.0 GB of memory that this container or job may use"},
	} {
		l := residentLimit(installed, swap, func() (uint64, error) { return c.bytes, c.err })
		assert.NoError(t, checkLimits([]limit{l}, 0, 2.5e9), name)
		assert.ErrorContains(t, checkLimits([]limit{l}, 0, 10e9), c.want, name)
	}
}

func TestCheckFitsCountsWhatIsInUse(t *testing.T) {
	limits := []limit{{1e9, installedWords, resident}}
	assert.NoError(t, checkLimits(limits, 0, 8e8))
	assert.EqualError(t, checkLimits(limits, 4e8, 8e8), "it needs about 1.4 GB, which is more than this machine's 1.0 GB of memory")
	assert.ErrorContains(t, CheckFits(1e15), "it needs about 1050000.")
}

func TestFreeIsTheAvailableMemoryAndSwap(t *testing.T) {
	bytes, known := freeIn(fstest.MapFS{"proc/meminfo": {Data: []byte("MemFree:  1 kB\nMemAvailable:  20 kB\nSwapFree:  3 kB\n")}})
	assert.Equal(t, []any{23 * 1024, true}, []any{bytes, known})
	_, known = freeIn(fstest.MapFS{})
	assert.False(t, known)
}
