package volume

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/clew/clew/internal/inputfile"
	"github.com/clew/clew/volume/internal/nrrd"
	"github.com/clew/clew/volume/internal/voxels"
)

const (
	dicomMarkAt = 128
	dicomMend   = "convert the series to NIfTI first, with 'dcm2niix -z y -o OUT FOLDER'"
)

// leadOf returns enough of the first bytes of a file to tell its format.
func leadOf(file *io.SectionReader) string {
	lead := make([]byte, 4096)
	n, _ := file.ReadAt(lead, 0)
	return string(lead[:n])
}

// isDICOM knows a file by its mark, or by the first tag of the older kind that has none.
func isDICOM(lead string) bool {
	return strings.HasPrefix(lead[min(dicomMarkAt, len(lead)):], "DICM") || strings.HasPrefix(lead, "\x08\x00\x05\x00") || strings.HasPrefix(lead, "\x08\x00\x00\x00\x04\x00")
}

// foreignError says what a file is that is in none of the formats.
func foreignError(file *io.SectionReader, isImg bool) error {
	lead := make([]byte, dicomMarkAt+4)
	if s, err := voxels.Open(file); err == nil {
		n, _ := io.ReadFull(s, lead)
		lead = lead[:n]
	}
	if isDICOM(string(lead)) {
		return errors.New("it is a DICOM file; " + dicomMend)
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
		"\xff\xfe":                " but UTF-16 text; save a header as UTF-8",
		"version https://git-lfs": " but a Git LFS pointer; run 'git lfs pull'",
		"<":                       " but HTML or XML, as a failed download leaves",
	} {
		if strings.HasPrefix(string(lead), mark) {
			return errors.New(message + what)
		}
	}
	return errors.New(message)
}

// folderError says what to do with a folder that was given as a volume.
func folderError(dir string) error {
	budget := 256
	if holdsDICOM(dir, &budget) {
		return errors.New("it is a folder of DICOM files; " + dicomMend)
	}
	return errors.New("it is a folder, not a NIfTI or NRRD file; if it holds DICOM, convert that with dcm2niix")
}

// holdsDICOM looks at no more than budget entries in and below dir.
func holdsDICOM(dir string, budget *int) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	entries, _ := folder.ReadDir(32)
	folder.Close()
	for _, entry := range entries {
		if *budget--; *budget < 0 {
			return false
		}
		path := filepath.Join(dir, entry.Name())
		if strings.EqualFold(filepath.Ext(path), ".dcm") || entry.IsDir() && holdsDICOM(path, budget) {
			return true
		}
		if f, err := inputfile.Open(path); err == nil {
			lead := leadOf(f.SectionReader)
			f.Close()
			if isDICOM(lead) {
				return true
			}
		}
	}
	return false
}
