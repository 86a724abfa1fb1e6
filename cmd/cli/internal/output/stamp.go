package output

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/volume"
)

// A Stamp says what Clew made a file from. It lies at the file's end, where the format lets readers pass over it, so it
// travels with a copy. It is void once another program has changed the file. It holds digests, and no path.
type Stamp struct {
	// From is equal for files that were made from the same inputs.
	From string `json:"from"`
	// Subject is what a prepared case was made from, and nil for other files.
	Subject *Subject `json:"subject,omitempty"`
	// With holds the digests, by name, of files that were written beside this one and have no room for a stamp.
	With map[string]string `json:"with,omitempty"`
}

// A Subject tells one scan and tube from another, and holds what the user gave by hand.
type Subject struct {
	Scan       string        `json:"scan"`       // the digest of its contents
	Mask       string        `json:"mask"`       // likewise
	MaskPlace  string        `json:"mask_place"` // a digest of where the mask or the subject lay
	Label      string        `json:"label,omitempty"`
	Start      *volume.World `json:"start,omitempty"`
	End        *volume.World `json:"end,omitempty"`
	Centerline bool          `json:"centerline,omitempty"`
}

// A sealed stamp vouches for the first bytes of its file, which are all but its own container.
type sealed struct {
	Stamp
	Bytes  int64  `json:"bytes"`
	Digest string `json:"digest"`
}

const (
	marker = "clew stamp 1 "
	// maxStampBytes is far more than a stamp and its container take.
	maxStampBytes = 1 << 14
)

// A container is how a format holds a stamp: its last bytes give way to what wrap makes of them and the stamp.
type container struct {
	lastBytes int64
	wrap      func(last, text []byte) []byte
}

var containers = map[string]container{
	// A zip ends with the length of its comment.
	".npz": {2, func(_, text []byte) []byte {
		return append(binary.LittleEndian.AppendUint16(nil, uint16(len(text))), text...)
	}},
	// A PNG ends with the chunk IEND. By the case of its letters this chunk is optional, private, and not to be copied.
	".png": {12, func(last, text []byte) []byte {
		chunk := append([]byte("clEW"), text...)
		return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(text))), chunk,
			binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk)), last)
	}},
	// A gzip file is a series of members. This one has a comment, an empty block, and the checksum and length of nothing.
	".gz": {0, func(_, text []byte) []byte {
		return slices.Concat([]byte{0x1f, 0x8b, 8, 0x10, 0, 0, 0, 0, 0, 0xff}, text, []byte{0, 3, 0}, make([]byte, 8))
	}},
}

func (s Stamp) apply(path string) error {
	c, known := containers[strings.ToLower(filepath.Ext(path))]
	if !known {
		return fmt.Errorf("%s: its format has no room for a stamp", path)
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	kept, err := f.Seek(-c.lastBytes, io.SeekEnd)
	if err != nil {
		return err
	}
	last, readErr := io.ReadAll(f)
	sum, digestErr := digest.Read(io.NewSectionReader(f, 0, kept))
	text, err := json.Marshal(sealed{s, kept, sum})
	if err := errors.Join(readErr, digestErr, err); err != nil {
		return err
	}
	if len(text) > maxStampBytes/2 {
		return fmt.Errorf("%s: its stamp is too long", path)
	}
	_, err = f.WriteAt(c.wrap(last, append([]byte(marker), text...)), kept)
	return errors.Join(err, f.Sync(), f.Close())
}

// ReadStamp returns a file's stamp, and whether it has one that is not void.
func ReadStamp(path string) (_ Stamp, valid bool) {
	c, known := containers[strings.ToLower(filepath.Ext(path))]
	f, err := inputfile.Open(path)
	if err != nil {
		return Stamp{}, false
	}
	defer f.Close()
	tail := make([]byte, min(f.Size(), maxStampBytes))
	if _, err := f.ReadAt(tail, f.Size()-int64(len(tail))); err != nil || !known {
		return Stamp{}, false
	}
	var s sealed
	_, text, _ := bytes.Cut(tail, []byte(marker))
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.Decode(&s) != nil {
		return Stamp{}, false
	}
	ending := c.wrap(tail[len(tail)-int(c.lastBytes):], append([]byte(marker), text[:decoder.InputOffset()]...))
	if sum, _ := digest.Read(io.NewSectionReader(f, 0, s.Bytes)); sum != s.Digest || s.Bytes+int64(len(ending)) != f.Size() {
		return Stamp{}, false
	}
	return s.Stamp, true
}

// NotMine is the reason to keep a file that has no valid stamp.
const NotMine = "is not known to be Clew's, or has been changed since Clew wrote it"

// UnlessFrom returns, for [Set.CheckChosen], the reason to keep a file that was not made from one of these.
func UnlessFrom(inputs ...string) func(path string) string {
	return func(path string) string {
		switch stamp, valid := ReadStamp(path); {
		case !valid:
			return NotMine
		case !slices.Contains(inputs, stamp.From):
			return "was made from other inputs"
		}
		return ""
	}
}

// UnlessCompanion returns, for [Set.CheckChosen], the reason to keep a file that is not as it was written beside the stamp's.
func (s Stamp) UnlessCompanion(path string) string {
	if sum, err := digest.Files(path); err == nil && sum == s.With[filepath.Base(path)] {
		return ""
	}
	return NotMine
}
