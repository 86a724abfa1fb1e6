package ops

import (
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
)

// A maskLayout says where the parts of a lane's mask lie in its row of words: the header, the table, the
// owners and the pool, each starting on a cache line.
type maskLayout struct{ tableLen, poolLen int }

// The first three words of a maskHeader are those that Counts reads.
type maskHeader struct {
	voxels, inRegion, full int64
	used                   int64 // bricks taken from the pool
}

type laneMask struct {
	*maskHeader
	table  []uint16 // for each brick of the volume, 1 + its place in the pool, or 0
	owners []uint32 // for each brick of the pool, its place in the table
	pool   []brick
}

const lineWords = memory.Alignment / 8

func wordsFor(bytes int) int { return groupsOf(memory.Alignment, bytes) * lineWords }

func (l maskLayout) ownersAt() int { return lineWords + wordsFor(2*l.tableLen) }
func (l maskLayout) poolAt() int   { return l.ownersAt() + wordsFor(4*l.poolLen) }
func (l maskLayout) words() int    { return l.poolAt() + l.poolLen*len(brick{}) }

func (l maskLayout) lane(words []uint64, lane int) laneMask {
	row := words[lane*l.words():][:l.words()]
	owners, pool := l.ownersAt(), l.poolAt()
	return laneMask{
		maskHeader: &memory.As[maskHeader](row)[0],
		table:      memory.As[uint16](row[lineWords:owners]),
		owners:     memory.As[uint32](row[owners:pool]),
		pool:       memory.As[brick](row[pool:]),
	}
}

// onCUDA returns the fields of a MaskStore, as in mask.cuh.
func (l maskLayout) onCUDA(words graph.CUDABuffer) []uint64 {
	return graph.Slots(words, l.words(), lineWords, l.ownersAt(), l.poolAt(), l.poolLen)
}

func (m *laneMask) clear() {
	for _, index := range m.owners[:m.used] {
		m.table[index] = 0
	}
	clear(m.pool[:m.used])
	*m.maskHeader = maskHeader{}
}

// claim returns the brick at a place in the table, taking one from the pool if need be, or nil if none is left.
func (m *laneMask) claim(index int) *brick {
	if m.table[index] == 0 {
		if int(m.used) == len(m.pool) {
			m.full = 1
			return nil
		}
		m.owners[m.used] = uint32(index)
		m.used++
		m.table[index] = uint16(m.used)
	}
	return &m.pool[m.table[index]-1]
}
