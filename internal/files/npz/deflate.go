package npz

import (
	"bytes"
	"io"
	"runtime"

	"github.com/klauspost/compress/flate"
)

// pieceBytes is long enough that starting each piece with no history costs next to nothing in size.
const pieceBytes = 1 << 20

// A deflater compresses pieces of its input at the same time, and joins them into one DEFLATE stream. The pieces
// have a fixed length, so the bytes do not depend on the number of threads.
type deflater struct {
	w       io.Writer
	filling *piece
	busy    []*piece // in the order of the input
	idle    []*piece
}

type piece struct {
	in         []byte
	out        bytes.Buffer
	compressor *flate.Writer
	done       chan error
}

func (d *deflater) Write(data []byte) (int, error) {
	for left := data; len(left) > 0; {
		p := d.current()
		n := min(len(left), pieceBytes-len(p.in))
		if p.in, left = append(p.in, left[:n]...), left[n:]; len(p.in) == pieceBytes {
			d.start(false)
			if err := d.drain(runtime.GOMAXPROCS(0)); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

// Close ends the stream. The deflater may then be used for another.
func (d *deflater) Close() error {
	d.start(true)
	return d.drain(0)
}

func (d *deflater) current() *piece {
	if d.filling == nil {
		if last := len(d.idle) - 1; last >= 0 {
			d.filling, d.idle = d.idle[last], d.idle[:last]
		} else {
			d.filling = &piece{done: make(chan error, 1)}
		}
	}
	return d.filling
}

func (d *deflater) start(final bool) {
	p := d.current()
	d.busy, d.filling = append(d.busy, p), nil
	go func() { p.done <- p.compress(final) }()
}

// drain writes out the oldest pieces until only so many are busy.
func (d *deflater) drain(keep int) error {
	for len(d.busy) > keep {
		p := d.busy[0]
		d.busy = d.busy[1:]
		if err := <-p.done; err != nil {
			return err
		}
		if _, err := p.out.WriteTo(d.w); err != nil {
			return err
		}
		p.in, d.idle = p.in[:0], append(d.idle, p)
	}
	return nil
}

func (p *piece) compress(final bool) (err error) {
	if p.compressor == nil {
		if p.compressor, err = flate.NewWriter(nil, flate.BestSpeed); err != nil {
			return err
		}
	}
	p.compressor.Reset(&p.out)
	if _, err := p.compressor.Write(p.in); err != nil {
		return err
	}
	if final {
		return p.compressor.Close()
	}
	return p.compressor.Flush() // ends on a whole byte, where the next piece can follow
}
