package dicom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/volume/internal/nifti"
	"github.com/clew/clew/volume/internal/voxels"
)

func findProgram() (string, error) {
	program, err := exec.LookPath("dcm2niix")
	if err != nil {
		return "", errors.New("reading DICOM needs the program dcm2niix on the PATH; install it with " +
			"'apt install dcm2niix', 'brew install dcm2niix' or 'conda install -c conda-forge dcm2niix'")
	}
	return program, nil
}

// convert returns the voxels of one file. The program works on a copy in a folder of its own, so it sees none of the
// user's names, which it could take for flags or lists, and cannot write beside their files.
func convert(ctx context.Context, program, path string) (image *voxels.Image, err error) {
	var scratch atomicfile.Batch // which outlasts neither an interrupt nor, for long, a kill
	defer scratch.Discard()
	dir, err := scratch.Scratch(os.TempDir())
	if err != nil {
		return nil, fmt.Errorf("reading DICOM needs a temporary folder: %w", err)
	}
	defer func() {
		if err != nil {
			err = cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", path, err))
		}
	}()
	if err := copyFile(filepath.Join(dir, "in.dcm"), path); err != nil {
		return nil, err
	}
	// Ignore the defaults file, which undoes any flag before it; one file; no sidecar, gzip or turning of the axes.
	cmd := exec.CommandContext(ctx, program, "-g", "i", "-s", "y", "-b", "n", "-z", "n", "-x", "i", "-f", "out", "-o", ".", "./in.dcm")
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	output, err := cmd.CombinedOutput()
	made, _ := fs.Glob(os.DirFS(dir), "*.nii")
	if err != nil || len(made) == 0 {
		return nil, fmt.Errorf("dcm2niix cannot convert it (%w): %s", cmp.Or(err, errors.New("no image")), complaint(string(output)))
	}
	if len(made) > 1 {
		return nil, errors.New("its frames are tilted, unevenly spaced or of several kinds; export the scan with a file for each slice")
	}
	file, err := inputfile.Open(filepath.Join(dir, made[0]))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	image, err = nifti.Open(file.SectionReader, func() (*io.SectionReader, error) { return nil, errors.ErrUnsupported })
	if err != nil {
		return nil, err
	}
	return image, image.Load()
}

func copyFile(to, from string) error {
	source, err := inputfile.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}

// complaint returns the lines of the program's output that say what is wrong.
func complaint(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if strings.Contains(line, "Error") || strings.Contains(line, "Warning") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return fmt.Sprintf("%.300q", cmp.Or(strings.Join(lines, " "), strings.TrimSpace(output)))
}
