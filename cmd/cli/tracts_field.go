package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func (f *tractsFlags) open(cmd *cobra.Command) (*fodf.Field, *fodf.Getter, error) {
	if f.sphere != "" {
		vertices, err := pathfile.ReadPoints(f.sphere, pathWarnings(cmd))
		if err == nil {
			f.options.Sphere, err = fodf.NewSphere(vertices)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--sphere: %w", err)
		}
	}
	source := cmp.Or(f.sh, f.dwi)
	var images [2]*volume.Volume
	for i, path := range []string{source, f.stop} {
		var err error
		if images[i], err = volume.Read(path); err != nil {
			return nil, nil, err
		}
		warnOfVolume(cmd, path, images[i])
	}
	read, flag, mend := f.readCoefficients, "--sh", "give --basis, and --frame if that is not the basis's own"
	if f.dwi != "" {
		read, flag, mend = f.readSeries, "--dwi", "give --frame, which is fsl for the b-vectors of dcm2niix, FSL or MRtrix"
	}
	field, err := read(images[0], images[1])
	if errors.Is(err, fodf.ErrAmbiguous) {
		return nil, nil, fmt.Errorf("%s %s: %w: %s", flag, source, err, mend)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s %s with --stop %s: %w", flag, source, f.stop, err)
	}
	for _, warning := range field.Warnings() {
		warnf(cmd, "%s: %s", source, warning)
	}
	if n := field.UnusableVoxels(); n > 0 {
		warnf(cmd, "NaN or an infinity is in %d of the voxels, which count as empty", n)
	}
	getter, err := fodf.NewGetter(field, f.options)
	return field, getter, err
}

func (f *tractsFlags) readCoefficients(sh, stop *volume.Volume) (*fodf.Field, error) {
	return fodf.NewField(sh, stop, fodf.Basis(f.basis), fodf.Frame(f.frame))
}

func (f *tractsFlags) readSeries(dwi, stop *volume.Volume) (_ *fodf.Field, err error) {
	var gradients []fodf.Gradient
	if f.series.Frame = fodf.Frame(f.frame); f.bvals != "" {
		if gradients, err = fodf.ReadGradients(f.bvals, f.bvecs); err != nil {
			return nil, err
		}
	}
	return fodf.NewSeries(dwi, stop, gradients, f.series)
}
