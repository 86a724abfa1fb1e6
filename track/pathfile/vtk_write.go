package pathfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/clew/clew/volume"
)

// vtkHeader has one length for any count. Slicer looks for SPACE in the title, and MRtrix takes RAS regardless.
func vtkHeader(points int64) []byte {
	return fmt.Appendf(nil, "%s 3.0\nClew paths. SPACE=RAS\nBINARY\nDATASET POLYDATA\nPOINTS %10d float\n", vtkMagic, points)
}

func encodeVTK(out *output, paths iter.Seq[[]volume.World]) error {
	lengths, err := out.newSpill()
	if err != nil {
		return err
	}
	defer lengths.close()
	out.Write(vtkHeader(0))
	var b []byte
	for points := range paths {
		b = b[:0]
		for _, p := range points {
			for _, x := range p {
				b = binary.BigEndian.AppendUint32(b, math.Float32bits(float32(x)))
			}
		}
		if _, err := out.Write(b); err != nil {
			return err
		}
		if err := lengths.add(len(points)); err != nil {
			return err
		}
		if lengths.paths+lengths.points > math.MaxInt32 {
			return errors.New("there are too many points for the 32-bit indices of .vtk; write .tck or .trx")
		}
	}
	if lengths.paths > 0 {
		fmt.Fprintf(out, "\nLINES %d %d\n", lengths.paths, lengths.paths+lengths.points)
	}
	var index uint32
	err = lengths.replay(func(length int) error {
		b = binary.BigEndian.AppendUint32(b[:0], uint32(length))
		for range length {
			b = binary.BigEndian.AppendUint32(b, index)
			index++
		}
		_, err := out.Write(b)
		return err
	})
	if err != nil {
		return err
	}
	if len(out.radii) > 0 {
		fmt.Fprintf(out, "\nPOINT_DATA %d\nSCALARS Radius float 1\nLOOKUP_TABLE default\n", len(out.radii))
		for _, radius := range out.radii {
			out.Write(binary.BigEndian.AppendUint32(b[:0], math.Float32bits(float32(radius))))
		}
	}
	out.WriteByte('\n')
	return out.rewriteHeader(vtkHeader(lengths.points))
}
