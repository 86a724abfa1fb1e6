package benchmark

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A Tracked is one timed run from files to a path.
type Tracked struct {
	Seconds        float64       `json:"seconds"`
	PrepareSeconds float64       `json:"prepare_seconds"` // the part of them that made the case
	Method         track.Method  `json:"method"`
	Verdict        track.Verdict `json:"verdict"`
	LengthMM       float64       `json:"length_mm"`
	TrueLengthMM   float64       `json:"true_length_mm"`
}

// Track times the whole way from a synthetic scan and mask of the given shape, as .nii.gz files, to a path file, with no setting
// but the ends. The loops are fused in the mask, which is the slower case.
func Track(ctx context.Context, shape volume.Shape) (r Tracked, err error) {
	if err := memory.CheckFits(shape.Len() * 4 * floatBytes); err != nil {
		return r, fmt.Errorf("--shape %d,%d,%d: %w", shape[2], shape[1], shape[0], err)
	}
	var scratch atomicfile.Batch
	defer scratch.Discard()
	dir, err := scratch.Scratch(os.TempDir())
	if err != nil {
		return r, err
	}
	s := abdomen(shape, fused)
	r.TrueLengthMM = curve.Of(coil(s.CTVolume.Affine.ToWorld(volume.Voxel(shape).Point()), fused)).Length()
	s.CT, s.Seg = filepath.Join(dir, "ct.nii.gz"), filepath.Join(dir, "mask.nii.gz")
	if err := errors.Join(volume.Write(s.CT, s.CTVolume), volume.Write(s.Seg, s.SegVolume)); err != nil {
		return r, err
	}
	s.CTVolume, s.SegVolume = nil, nil
	debug.FreeOSMemory() // so that fresh memory is paid for

	begun := time.Now()
	cases, _, err := prepare.Cases(ctx, []prepare.Subject{s}, prepare.Options{})
	if err != nil {
		return r, err
	}
	r.PrepareSeconds = time.Since(begun).Seconds()
	path, err := track.Tracker{}.Follow(ctx, cases[0])
	if err != nil {
		return r, err
	}
	err = pathfile.Write(filepath.Join(dir, "path.mrk.json"), [][]volume.World{path.World(cases[0].Affine)})
	r.Seconds, r.Method, r.Verdict, r.LengthMM = time.Since(begun).Seconds(), path.Method, path.Verdict, path.Metrics.LengthMM
	return r, err
}
