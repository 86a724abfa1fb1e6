package pathfile

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/clew/clew/volume"
)

// vtpStart names the frame where Slicer looks for it, as the bytes of "RAS". Each %-21s takes a quoted number, and %s any point data.
const vtpStart = `<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
 <PolyData>
  <FieldData>
   <Array type="String" Name="SPACE" NumberOfTuples="1" format="ascii">82 65 83 0</Array>
  </FieldData>
  <Piece NumberOfPoints=%-21s NumberOfLines=%-21s>%s
   <Points>
    <DataArray type="Float32" Name="Points" NumberOfComponents="3" format="appended" offset="0"/>
   </Points>
   <Lines>
    <DataArray type="Int64" Name="connectivity" format="appended" offset=%-21s/>
    <DataArray type="Int64" Name="offsets" format="appended" offset=%-21s/>
   </Lines>
  </Piece>
 </PolyData>
 <AppendedData encoding="base64">
  _`

// vtpRadii is inline, since it is known from the start.
const vtpRadii = `
   <PointData Scalars="Radius">
    <DataArray type="Float32" Name="Radius" format="binary">%s</DataArray>
   </PointData>`

// vtpHeader has one length for any counts.
func vtpHeader(points, paths int64, radii []float64) []byte {
	pointData := ""
	if len(radii) > 0 {
		b := binary.LittleEndian.AppendUint64(nil, uint64(4*len(radii)))
		for _, radius := range radii {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(radius)))
		}
		pointData = fmt.Sprintf(vtpRadii, base64.StdEncoding.EncodeToString(b))
	}
	quoted := func(n int64) string { return fmt.Sprintf(`"%d"`, n) }
	encodedLength := func(bytes int64) int64 { return (8 + bytes + 2) / 3 * 4 }
	connectivity := encodedLength(12 * points)
	return fmt.Appendf(nil, vtpStart, quoted(points), quoted(paths), pointData, quoted(connectivity), quoted(connectivity+encodedLength(8*points)))
}

// encodeVTP appends the arrays in base64, as VTK does by default, so that the file is well-formed XML.
func encodeVTP(out *output, paths iter.Seq[[]volume.World]) error {
	lengths, err := out.newSpill()
	if err != nil {
		return err
	}
	defer lengths.close()
	out.Write(vtpHeader(0, 0, out.radii))

	var b, firstByte []byte
	array := startVTPArray(out, 0)
	for points := range paths {
		if b = appendLittle(b[:0], points...); firstByte == nil {
			firstByte = []byte{b[0]}
		}
		if _, err := array.Write(b); err != nil {
			return err
		}
		if err := lengths.add(len(points)); err != nil {
			return err
		}
	}
	array.Close()

	array = startVTPArray(out, 8*lengths.points)
	for index := range uint64(lengths.points) {
		b = binary.LittleEndian.AppendUint64(b[:0], index)
		array.Write(b)
	}
	array.Close()

	array = startVTPArray(out, 8*lengths.paths)
	var end uint64
	err = lengths.replay(func(length int) error {
		end += uint64(length)
		b = binary.LittleEndian.AppendUint64(b[:0], end)
		_, err := array.Write(b)
		return err
	})
	if err != nil {
		return err
	}
	array.Close()
	out.WriteString("\n </AppendedData>\n</VTKFile>\n")

	// The eight bytes that count the points' bytes share their last group of base64 with the first of those.
	count := append(binary.LittleEndian.AppendUint64(nil, uint64(12*lengths.points)), firstByte...)
	return out.rewriteHeader(base64.StdEncoding.AppendEncode(vtpHeader(lengths.points, lengths.paths, out.radii), count))
}

func startVTPArray(out *output, bytes int64) io.WriteCloser {
	array := base64.NewEncoder(base64.StdEncoding, out)
	array.Write(binary.LittleEndian.AppendUint64(nil, uint64(bytes)))
	return array
}
