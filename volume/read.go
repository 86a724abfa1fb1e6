package volume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume/internal/dicom"
	"github.com/clew/clew/volume/internal/nifti"
	"github.com/clew/clew/volume/internal/voxels"
)

// Read reads a NIfTI, NRRD, MetaImage or MRtrix file. The format and any compression are told from the content, and a
// .hdr/.img pair may be given by either name. A NIfTI file's affine is its sform, or its qform if it has no sform.
// It also reads a folder that holds one DICOM series, for which it runs the program dcm2niix.
// Callers should show the volume's Warnings, which say when its position is in doubt.
func Read(path string) (*Volume, error) { return Reader{}.Read(context.Background(), path) }

// ReadHeader is [Read] without the voxels, so it is quick however large the file. The volume's Data is nil.
func ReadHeader(path string) (*Volume, error) { return Reader{}.ReadHeader(context.Background(), path) }

// A Reader reads volumes under a context, and from DICOM folders that hold several series.
type Reader struct {
	// Series picks a DICOM folder's series, by its number, description or UID. It means nothing to a file.
	Series string
}

// Read is like the function [Read]. It leaves no process or temporary file behind, even if ctx ends.
func (r Reader) Read(ctx context.Context, path string) (*Volume, error) {
	return r.read(ctx, path, true)
}

// ReadHeader is like the function [ReadHeader].
func (r Reader) ReadHeader(ctx context.Context, path string) (*Volume, error) {
	return r.read(ctx, path, false)
}

// Files is like the function [Files], but of a DICOM folder it lists only the series that r reads.
func (r Reader) Files(ctx context.Context, path string) ([]string, error) {
	if !isFolder(path) {
		return Files(path)
	}
	paths, err := dicom.SeriesFiles(ctx, path, r.Series)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, folderError(err))
	}
	return paths, nil
}

// Files returns every file that [Read] would read for path: path itself, then any that hold its header or its voxels,
// or for a folder the DICOM files in and below it. It reads only headers, so a data file that it lists may be missing.
func Files(path string) ([]string, error) {
	if isFolder(path) {
		paths, err := dicom.Files(path)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, folderError(err))
		}
		return paths, nil
	}
	files := fileSet{ctx: context.Background()}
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

func load(image *voxels.Image) error {
	const floatBytes = 4
	n, err := dtype.Count(image.Shape)
	if err != nil {
		return err
	}
	if err := memory.CheckFits(floatBytes * n); err != nil {
		return fmt.Errorf("shape %v: %w", image.Shape, err)
	}
	return image.Load()
}

// beside returns the path of a file that a header names.
func beside(header, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(header), name)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r Reader) read(ctx context.Context, path string, withData bool) (_ *Volume, err error) {
	files := fileSet{ctx: ctx}
	defer files.close()
	var image *voxels.Image
	if isFolder(path) {
		image, err = dicom.Open(ctx, path, r.Series)
		err = folderError(err)
	} else {
		image, err = files.openImage(path)
	}
	if err == nil {
		err = Affine(image.Affine).Validate()
	}
	if err == nil && withData {
		err = load(image)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, cmp.Or(ctx.Err(), err))
	}
	return &Volume{
		Shape: Shape{image.Grid[2], image.Grid[1], image.Grid[0]}, Affine: image.Affine, Data: image.Data,
		FileShape: image.Shape, Labels: image.Labels, Warnings: image.Warnings, segments: image.Segments,
		Writer: image.Writer, Header: image.Header,
	}, nil
}

// A fileSet holds the open files of one volume.
type fileSet struct {
	ctx    context.Context
	paths  []string
	opened []io.Closer
}

func (s *fileSet) open(path string) (*io.SectionReader, error) {
	f, err := inputfile.Open(path)
	if err != nil {
		return nil, err
	}
	s.paths, s.opened = append(s.paths, path), append(s.opened, f)
	return io.NewSectionReader(stoppable{s.ctx, f}, 0, f.Size()), nil
}

// A stoppable file fails once its context has ended.
type stoppable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (s stoppable) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.file.ReadAt(p, offset)
}

func (s *fileSet) close() {
	for _, f := range s.opened {
		f.Close()
	}
}

func (s *fileSet) openImage(path string) (*voxels.Image, error) {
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
