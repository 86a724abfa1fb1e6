package tfevents

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields, from TensorBoard's event.proto and summary.proto.
const (
	eventWallTime, eventStep, eventFileVersion, eventSummary = 1, 2, 3, 5

	summaryValue          = 1
	valueTag, valueSimple = 1, 2
)

const (
	// A frame is the length of the message, a checksum of that, the message, and its checksum.
	leadBytes, trailBytes = 8 + 4, 4
	// maxEventBytes is far above any event of scalars.
	maxEventBytes = 1 << 24
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Scalar is one point of the chart that its Tag names.
type Scalar struct {
	Tag   string
	Value float32
}

// AppendStart appends the event that begins a file.
func AppendStart(b []byte, at time.Time) []byte {
	start := len(b)
	b = protowire.AppendTag(begin(b, at), eventFileVersion, protowire.BytesType)
	return frame(protowire.AppendString(b, "brain.Event:2"), start)
}

// AppendScalars appends one event that holds the scalars of a step.
func AppendScalars(b []byte, at time.Time, step int, scalars []Scalar) []byte {
	start, summaryBytes := len(b), 0
	for _, s := range scalars {
		summaryBytes += protowire.SizeTag(summaryValue) + protowire.SizeBytes(s.size())
	}
	b = protowire.AppendVarint(protowire.AppendTag(begin(b, at), eventStep, protowire.VarintType), uint64(step))
	b = protowire.AppendVarint(protowire.AppendTag(b, eventSummary, protowire.BytesType), uint64(summaryBytes))
	for _, s := range scalars {
		b = protowire.AppendVarint(protowire.AppendTag(b, summaryValue, protowire.BytesType), uint64(s.size()))
		b = protowire.AppendString(protowire.AppendTag(b, valueTag, protowire.BytesType), s.Tag)
		b = protowire.AppendFixed32(protowire.AppendTag(b, valueSimple, protowire.Fixed32Type), math.Float32bits(s.Value))
	}
	return frame(b, start)
}

func (s Scalar) size() int {
	return protowire.SizeTag(valueTag) + protowire.SizeBytes(len(s.Tag)) + protowire.SizeTag(valueSimple) + protowire.SizeFixed32()
}

// begin leaves room for a frame's lead, and appends an event's time.
func begin(b []byte, at time.Time) []byte {
	var lead [leadBytes]byte
	b = protowire.AppendTag(append(b, lead[:]...), eventWallTime, protowire.Fixed64Type)
	return protowire.AppendFixed64(b, math.Float64bits(float64(at.UnixMicro())/1e6))
}

// frame completes the frame that begins at start.
func frame(b []byte, start int) []byte {
	lead, event := b[start:], b[start+leadBytes:]
	binary.LittleEndian.PutUint64(lead, uint64(len(event)))
	binary.LittleEndian.PutUint32(lead[8:], checksum(lead[:8]))
	return binary.LittleEndian.AppendUint32(b, checksum(event))
}

func checksum(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, castagnoli), -15) + 0xa282ead8
}

// Through reads a file up to its first event that is damaged or beyond a step. It returns the length of what comes
// before that, and the step of each event there but the file's start.
func Through(r io.Reader, last int) (length int64, steps []int, err error) {
	in := bufio.NewReader(r)
	for {
		event, err := readFrame(in)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return length, steps, nil
		} else if err != nil {
			return 0, nil, err
		}
		if step := stepOf(event); step > uint64(last) {
			return length, steps, nil
		} else if step > 0 {
			steps = append(steps, int(step))
		}
		length += int64(leadBytes + len(event) + trailBytes)
	}
}

// readFrame takes a damaged frame for the end of the file.
func readFrame(r io.Reader) ([]byte, error) {
	var lead [leadBytes]byte
	if _, err := io.ReadFull(r, lead[:]); err != nil {
		return nil, err
	}
	n := binary.LittleEndian.Uint64(lead[:])
	if n > maxEventBytes || checksum(lead[:8]) != binary.LittleEndian.Uint32(lead[8:]) {
		return nil, io.ErrUnexpectedEOF
	}
	rest := make([]byte, n+trailBytes)
	if _, err := io.ReadFull(r, rest); err != nil {
		return nil, err
	}
	if checksum(rest[:n]) != binary.LittleEndian.Uint32(rest[n:]) {
		return nil, io.ErrUnexpectedEOF
	}
	return rest[:n], nil
}

func stepOf(event []byte) uint64 {
	for {
		number, kind, n := protowire.ConsumeField(event)
		if n < 0 {
			return 0
		}
		if number == eventStep && kind == protowire.VarintType {
			step, _ := protowire.ConsumeVarint(event[protowire.SizeTag(eventStep):])
			return step
		}
		event = event[n:]
	}
}
