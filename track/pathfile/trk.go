package pathfile

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"

	"github.com/clew/clew/volume"
)

func encodeTRK(out *output, paths iter.Seq[[]volume.World]) error {
	if err := out.grid.check(); err != nil {
		return err
	}
	h, sure := newTRKHeader(out.grid)
	if !sure {
		// A reader that named the axes otherwise would swap or mirror them.
		h, _ = newTRKHeader(out.grid.upright())
	}
	toFile := h.fromWorld()
	out.Write(make([]byte, trkHeaderBytes))
	var b []byte
	count := 0
	for points := range paths {
		b = binary.LittleEndian.AppendUint32(b[:0], uint32(len(points)))
		for _, p := range points {
			b = appendLittle(b, apply(&toFile, p))
		}
		if _, err := out.Write(b); err != nil {
			return err
		}
		count++
	}
	if count <= math.MaxInt32 {
		h.Count = int32(count)
	}
	header, err := binary.Append(nil, binary.LittleEndian, &h)
	if err != nil {
		return err
	}
	return out.rewriteHeader(header)
}

func decodeTRK(in *input) error {
	r := in.from(0)
	h, order, err := readTRKHeader(r)
	if err != nil {
		return err
	}
	toWorld, err := h.toWorld(in.warn)
	if err != nil {
		return err
	}
	left, pointBytes := in.size-trkHeaderBytes, 4*(3+int64(h.Scalars))
	if err := in.expect(left / pointBytes); err != nil {
		return err
	}
	float := floatType{4, order}
	track := 0
	for ; left > 0 && (h.Count == 0 || track < int(h.Count)); track++ {
		b, err := take(r, 4)
		if err != nil {
			return err
		}
		points := int64(order.Uint32(b))
		if left -= 4 + points*pointBytes + 4*int64(h.Properties); left < 0 {
			return fmt.Errorf("track %d claims %d points, but %w", track, points, errTruncated)
		}
		for range points {
			p, err := float.readPoint(r)
			if err != nil {
				return err
			}
			if _, err := r.Discard(4 * int(h.Scalars)); err != nil {
				return err
			}
			if err := in.add(apply(&toWorld, p)); err != nil {
				return err
			}
		}
		if _, err := r.Discard(4 * int(h.Properties)); err != nil {
			return err
		}
		if err := in.endPath(); err != nil {
			return err
		}
	}
	if track < int(h.Count) {
		return fmt.Errorf("the header counts %d tracks, but %w", h.Count, errTruncated)
	}
	if left > 0 {
		in.warn(fmt.Sprintf("ignoring %d bytes after the %d tracks that the header counts", left, h.Count))
	}
	return nil
}
