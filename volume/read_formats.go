package volume

import (
	"io"
	"strings"

	"github.com/clew/clew/volume/internal/metaimage"
	"github.com/clew/clew/volume/internal/mif"
	"github.com/clew/clew/volume/internal/nrrd"
	"github.com/clew/clew/volume/internal/voxels"
)

// formats are those that Read takes. NIfTI's mark may be gzipped or in another file, so it has no test of its own,
// and is what a file is tried as that no other format claims.
var formats = []struct {
	name       string
	extensions []string
	begins     func(lead string) bool
	open       func(file *io.SectionReader, open func(name string) (*io.SectionReader, error)) (*voxels.Image, error)
}{
	{"NIfTI", []string{"nii.gz", "nii", "hdr", "hdr.gz"}, nil, nil},
	{"NRRD", []string{"seg.nrrd", "nrrd", "nhdr"}, nrrd.Begins, nrrd.Open},
	{"MetaImage", []string{"mha", "mhd"}, metaimage.Begins, metaimage.Open},
	{"MRtrix", []string{"mif.gz", "mif", "mih"}, mif.Begins, mif.Open},
}

// FormatNames lists the formats that [Read] takes, as a phrase for a message.
func FormatNames() string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// Extensions returns how the names of volumes end, without the first dot. One comes before any that is its own ending.
// Those of detached data, such as img and raw, are left out.
func Extensions() (extensions []string) {
	for _, f := range formats {
		extensions = append(extensions, f.extensions...)
	}
	return extensions
}
