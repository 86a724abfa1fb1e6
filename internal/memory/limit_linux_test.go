package memory

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestCgroupLimit(t *testing.T) {
	const groups, v2, v1, swap = "proc/self/cgroup", "sys/fs/cgroup/", "sys/fs/cgroup/memory/", 50
	for name, c := range map[string]struct {
		files map[string]string
		want  uint64
	}{
		"no groups":    {nil, unlimited},
		"v2, no limit": {map[string]string{groups: "0::/a\n", v2 + "a/memory.max": "max\n"}, unlimited},
		"v2, a parent's limit": {map[string]string{
			groups: "0::/job/step\n", v2 + "job/step/memory.max": "max\n", v2 + "job/memory.max": "1000\n",
		}, 1050},
		"v2, no swap": {map[string]string{groups: "0::/\n", v2 + "memory.max": "1000\n", v2 + "memory.swap.max": "0\n"}, 1000},
		"v1, in a container": {map[string]string{
			groups: "5:cpu:/x\n4:memory:/docker/abc\n0::/\n", v1 + "memory.limit_in_bytes": "2000\n",
		}, 2050},
		"v1, with swap": {map[string]string{
			groups: "4:memory:/a\n", v1 + "a/memory.limit_in_bytes": "2000\n", v1 + "a/memory.memsw.limit_in_bytes": "2010\n",
			v1 + "memory.limit_in_bytes": "9223372036854771712\n",
		}, 2010},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		assert.Equal(t, c.want, cgroupLimit(root, swap), name)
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
