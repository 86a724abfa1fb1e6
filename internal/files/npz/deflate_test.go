package npz

import (
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPiecesMakeOneStreamOnAnyThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data, r := make([]byte, 4*pieceBytes+5), rand.New(rand.NewPCG(1, 2))
	for i := range data {
		data[i] = byte(r.IntN(1 + i>>16%5))
	}
	d := new(deflater)
	for _, n := range []int{0, 1, pieceBytes, len(data)} {
		var streams [2]bytes.Buffer
		for i, threads := range []int{1, 3} {
			runtime.GOMAXPROCS(threads)
			d.w = &streams[i]
			for part := range slices.Chunk(data[:n], 700_001*threads) {
				_, err := d.Write(part)
				require.NoError(t, err)
			}
			require.NoError(t, d.Close())
		}
		require.True(t, bytes.Equal(streams[0].Bytes(), streams[1].Bytes()), "%d bytes", n)
		got, err := io.ReadAll(flate.NewReader(&streams[0]))
		require.NoError(t, err)
		require.True(t, bytes.Equal(data[:n], got), "%d bytes", n)
	}
}
