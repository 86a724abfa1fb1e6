package volume

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clew/clew/volume/internal/dicom"
	"github.com/clew/clew/volume/internal/nrrd"
	"github.com/clew/clew/volume/internal/voxels"
)

// leadOf returns enough of the first bytes of a file to tell its format.
func leadOf(file *io.SectionReader) string {
	lead := make([]byte, 4096)
	n, _ := file.ReadAt(lead, 0)
	return string(lead[:n])
}

// foreignError says what a file is that is in none of the formats.
func foreignError(file *io.SectionReader, isImg bool) error {
	lead := make([]byte, 256)
	if s, err := voxels.Open(file); err == nil {
		n, _ := io.ReadFull(s, lead)
		lead = lead[:n]
	}
	if dicom.Begins(string(lead)) {
		return errors.New("it is a DICOM file; name the folder of its series, unpacked")
	}
	if isImg {
		return errors.New("its header is missing; a pair is NAME.hdr and NAME.img in one folder")
	}
	message := "it is not a " + FormatNames() + " file"
	for mark, what := range map[string]string{
		nrrd.Magic:                " as it stands, but an NRRD file gzipped whole; unpack it",
		"PK\x03\x04":              " but a zip archive, such as an .npz file",
		"BZh":                     " as it stands, but bzip2 data; unpack it",
		"\x28\xb5\x2f\xfd":        " as it stands, but Zstandard data; unpack it",
		"\x1f\x8b":                " as it stands: it is gzipped twice, or damaged",
		"ObjectType":              " as it stands, but a MetaImage gzipped whole; unpack it",
		"version https://git-lfs": " but a Git LFS pointer; run 'git lfs pull'",
		"<":                       " but HTML or XML, as a failed download leaves",
	} {
		if strings.HasPrefix(string(lead), mark) {
			return errors.New(message + what)
		}
	}
	return errors.New(message)
}

// folderError says what is wrong with a folder that holds no DICOM, and leaves any other error as it is.
func folderError(err error) error {
	if errors.Is(err, dicom.ErrNone) {
		return fmt.Errorf("it is a folder, not a %s file, and %w", FormatNames(), err)
	}
	return err
}
