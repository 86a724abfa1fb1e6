package volume

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/clew/clew/internal/inputfile"
	"github.com/clew/clew/volume/internal/nifti"
	"github.com/clew/clew/volume/internal/voxels"
)

// Read reads a NIfTI, NRRD or MetaImage file. The format and any compression are told from the content, and a
// .hdr/.img pair may be given by either name. A NIfTI file's affine is its sform, or its qform if it has no sform.
// Callers should show the volume's Warnings, which say when its position is in doubt.
func Read(path string) (*Volume, error) { return read(path, true) }

// ReadHeader is [Read] without the voxels, so it is quick however large the file. The volume's Data is nil.
func ReadHeader(path string) (*Volume, error) { return read(path, false) }

// Files returns every file that [Read] would read for path: path itself, then any that hold its header or its voxels.
// It reads only the header, so a data file that it lists may be missing.
func Files(path string) ([]string, error) {
	var files fileSet
	defer files.close()
	image, err := files.openImage(path)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	for _, name := range image.DataFiles {
		files.paths = append(files.paths, beside(path, name))
	}
	return files.paths, nil
}

// beside returns the path of a file that a header names.
func beside(header, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(header), name)
}

func read(path string, withData bool) (*Volume, error) {
	var files fileSet
	defer files.close()
	image, err := files.openImage(path)
	if err == nil {
		err = Affine(image.Affine).Validate()
	}
	if err == nil && withData {
		err = image.Load()
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return &Volume{
		Shape: Shape{image.Grid[2], image.Grid[1], image.Grid[0]}, Affine: image.Affine, Data: image.Data,
		FileShape: image.Shape, Labels: image.Labels, Warnings: image.Warnings, segments: image.Segments,
	}, nil
}

// A fileSet holds the open files of one volume.
type fileSet struct {
	paths  []string
	opened []io.Closer
}

func (s *fileSet) open(path string) (*io.SectionReader, error) {
	f, err := inputfile.Open(path)
	if err != nil {
		return nil, err
	}
	s.paths, s.opened = append(s.paths, path), append(s.opened, f)
	return f.SectionReader, nil
}

func (s *fileSet) close() {
	for _, f := range s.opened {
		f.Close()
	}
}

func (s *fileSet) openImage(path string) (*voxels.Image, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, folderError(path)
	}
	file, err := s.open(path)
	if err != nil {
		return nil, err
	}
	lead := leadOf(file)
	for _, f := range formats {
		if f.begins != nil && f.begins(lead) {
			return f.open(file, func(name string) (*io.SectionReader, error) { return s.open(beside(path, name)) })
		}
	}
	return s.openNIfTI(path, file)
}

func (s *fileSet) openNIfTI(path string, file *io.SectionReader) (*voxels.Image, error) {
	headerPath, isImg := sibling(path, "img", "hdr")
	if headerPath != "" {
		return s.openPair(headerPath, file)
	}
	image, err := nifti.Open(file, func() (*io.SectionReader, error) {
		imagePath, _ := sibling(path, "hdr", "img")
		if imagePath == "" {
			return nil, errors.New("it is missing; a pair is NAME.hdr and NAME.img in one folder")
		}
		return s.open(imagePath)
	})
	if errors.Is(err, nifti.ErrFormat) {
		return nil, foreignError(file, isImg)
	}
	return image, err
}

// openPair describes the voxels in file by the header at headerPath.
func (s *fileSet) openPair(headerPath string, file *io.SectionReader) (*voxels.Image, error) {
	header, err := s.open(headerPath)
	if err != nil {
		return nil, fmt.Errorf("its header %s: %w", headerPath, err)
	}
	paired := false
	image, err := nifti.Open(header, func() (*io.SectionReader, error) {
		paired = true
		return file, nil
	})
	switch {
	case paired:
		return image, err
	case err == nil:
		err = errors.New("it is a whole image, not the header of a pair")
	}
	return nil, fmt.Errorf("its header %s: %w", headerPath, err)
}

var pairName = regexp.MustCompile(`(?is)^(.*\.)(hdr|img)(\.gz)?$`)

// sibling reports whether path has the extension own, and returns the file beside it that has the extension other,
// if there is one. It prefers the one that is compressed as path is.
func sibling(path, own, other string) (found string, isOwn bool) {
	parts := pairName.FindStringSubmatch(path)
	if parts == nil || !strings.EqualFold(parts[2], own) {
		return "", false
	}
	for _, suffix := range []string{parts[3], "", ".gz"} {
		for _, extension := range []string{other, strings.ToUpper(other)} {
			if _, err := os.Stat(parts[1] + extension + suffix); !errors.Is(err, fs.ErrNotExist) {
				return parts[1] + extension + suffix, true
			}
		}
	}
	return "", true
}
