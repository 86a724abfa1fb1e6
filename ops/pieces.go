package ops

import "github.com/clew/clew/graph"

// pieceLen is the length of the pieces in which threads share a list of tensors.
const pieceLen = 4096

// A piece is a stretch of one of several tensors.
type piece struct {
	tensor, lo, hi int
	joined         int // where it would start if the tensors were joined
}

func piecesOf(tensors []graph.Buffer) []piece {
	return cut(tensors, func(t graph.Buffer) int { return len(floats(t)) })
}

func piecesOnCUDA(tensors []graph.CUDABuffer) []piece { return cut(tensors, count32) }

func cut[B any](tensors []B, length func(B) int) []piece {
	var pieces []piece
	joined := 0
	for i, t := range tensors {
		n := length(t)
		for lo := 0; lo < n; lo += pieceLen {
			pieces = append(pieces, piece{i, lo, min(lo+pieceLen, n), joined + lo})
		}
		joined += n
	}
	return pieces
}

func (p piece) in(tensors []graph.Buffer) []float32 { return floats(tensors[p.tensor])[p.lo:p.hi] }

func (p piece) address(tensors []graph.CUDABuffer) uint64 {
	return tensors[p.tensor].Address + 4*uint64(p.lo)
}
