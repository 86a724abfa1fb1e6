package pathfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/volume"
)

const tckMagic = "mrtrix tracks"

// A triplet of NaN ends a track, and one of Inf ends the file.
var (
	tckEndOfTrack = strings.Repeat("\x00\x00\xc0\x7f", 3)
	tckEndOfFile  = strings.Repeat("\x00\x00\x80\x7f", 3)
)

var tckTypes = map[string]floatType{
	"float32le": {4, binary.LittleEndian}, "float32be": {4, binary.BigEndian},
	"float64le": {8, binary.LittleEndian}, "float64be": {8, binary.BigEndian},
}

var (
	tckOwnKeys = []string{"count", "datatype", "file"}
	tckKey     = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	tckUnsafe  = regexp.MustCompile(`[\pC\p{Zl}\p{Zp}#]`) // MRtrix takes # for a comment
)

// tckHeader has one length for any count.
func tckHeader(count int, notes map[string]string) []byte {
	header := fmt.Appendf(nil, "%s\ncount: %011d\ndatatype: Float32LE\n", tckMagic, count)
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		for value := range strings.SplitSeq(notes[key], "\n") {
			header = fmt.Appendf(header, "%s: %s\n", key, tckUnsafe.ReplaceAllString(value, "?"))
		}
	}
	const ending = "file: . %d\nEND\n"
	offset := len(header)
	for offset != len(header)+len(fmt.Sprintf(ending, offset)) {
		offset++
	}
	return fmt.Appendf(header, ending, offset)
}

func encodeTCK(out *output, paths iter.Seq[[]volume.World]) error {
	for key := range out.notes {
		if !tckKey.MatchString(key) || slices.Contains(tckOwnKeys, key) {
			return fmt.Errorf("the setting %s needs a name of small letters, digits and _ that is none of %v", excerpt(key), tckOwnKeys)
		}
	}
	out.Write(tckHeader(0, out.notes))
	var b []byte
	count := 0
	for points := range paths {
		b = append(appendLittle(b[:0], points...), tckEndOfTrack...)
		if _, err := out.Write(b); err != nil {
			return err
		}
		count++
	}
	out.WriteString(tckEndOfFile)
	return out.rewriteHeader(tckHeader(count, out.notes))
}

func decodeTCK(in *input) error {
	keys, headerBytes, err := readTCKHeader(in)
	if err != nil {
		return err
	}
	float, ok := tckTypes[strings.ToLower(keys["datatype"])]
	if !ok {
		return fmt.Errorf("datatype is %s; want Float32LE, Float32BE, Float64LE or Float64BE", excerpt(keys["datatype"]))
	}
	number, here := strings.CutPrefix(keys["file"], ".")
	offset, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if !here || err != nil || offset < headerBytes {
		return fmt.Errorf("file is %s; want a dot and the offset of the points after the header", excerpt(keys["file"]))
	}
	if offset > in.size {
		return errTruncated
	}
	if err := in.expect((in.size - offset) / int64(3*float.bytes)); err != nil {
		return err
	}
	tracks, err := readTCKTracks(in, in.from(offset), float)
	if err != nil {
		return err
	}
	// An interrupted tckgen leaves a whole file with a stale count.
	if count, err := strconv.Atoi(keys["count"]); err == nil && count != tracks {
		in.warn(fmt.Sprintf("the header counts %d tracks, but the file holds %d", count, tracks))
	}
	return nil
}

func readTCKHeader(in *input) (keys map[string]string, size int64, err error) {
	r := bufio.NewReader(io.NewSectionReader(in.file, 0, maxHeaderBytes))
	if start, _ := r.Peek(len(tckMagic)); !strings.HasPrefix(tckMagic, string(start)) {
		return nil, 0, errors.New(`not an MRtrix tracks file: it does not start with "mrtrix tracks"`)
	}
	keys = map[string]string{}
	for {
		line, err := r.ReadString('\n')
		if size += int64(len(line)); size == maxHeaderBytes {
			return nil, 0, fmt.Errorf("the header has no END within the limit of %d bytes", maxHeaderBytes)
		} else if err != nil {
			return nil, 0, err
		}
		if strings.TrimSpace(line) == "END" {
			return keys, size, nil
		}
		key, value, _ := strings.Cut(line, ":")
		keys[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
}

func readTCKTracks(in *input, r *bufio.Reader, float floatType) (tracks int, err error) {
	for {
		p, err := float.readPoint(r)
		switch {
		case err != nil:
		case math.IsInf(p[0], 0) && math.IsInf(p[1], 0) && math.IsInf(p[2], 0):
			return tracks + min(len(in.path), 1), in.endPath()
		case math.IsNaN(p[0]) && math.IsNaN(p[1]) && math.IsNaN(p[2]):
			tracks++
			err = in.endPath()
		default:
			err = in.add(p)
		}
		if err != nil {
			return 0, err
		}
	}
}
