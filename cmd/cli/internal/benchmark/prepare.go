package benchmark

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

const (
	caseSpacingMM = 1.5
	lumenRadiusMM = 11
	wallMM        = 2.5
	loopPitchMM   = 40
)

// A packing says how a coil lies: the distance between its loops, how far they wave, and the radius of its mask.
type packing struct{ pitchMM, waveMM, maskRadiusMM float64 }

var (
	apart = packing{loopPitchMM, 4, lumenRadiusMM}
	// fused has loops that share their walls, and a mask that takes those in.
	fused = packing{2*lumenRadiusMM + 1.8*wallMM, 1, lumenRadiusMM + wallMM}
)

// scanSpacingMM is that of a routine abdominal CT, as (z, y, x).
var scanSpacingMM = [3]float64{1, 0.8, 0.8}

// Prepare returns the seconds that it takes to make a case at 1.5 mm from a synthetic scan and mask of the given
// shape, from memory to memory. It runs once, as a user does, so fresh memory is paid for. Unless dir is empty, it
// then writes the inputs to scan.npz there, and the result to case.npz.
func Prepare(ctx context.Context, shape volume.Shape, dir string) (float64, error) {
	const voxelBytes = 4 * floatBytes // the scan, the mask, and as much again to work in
	if err := memory.CheckFits(shape.Len() * voxelBytes); err != nil {
		return 0, fmt.Errorf("--shape %d,%d,%d: %w", shape[2], shape[1], shape[0], err)
	}
	subject := abdomen(shape, apart)
	begun := time.Now()
	cases, _, err := prepare.Cases(ctx, []prepare.Subject{subject}, prepare.Options{SpacingMM: caseSpacingMM, Wall: "bright"})
	seconds := time.Since(begun).Seconds()
	if err != nil || dir == "" {
		return seconds, err
	}
	if err := saveScan(filepath.Join(dir, "scan.npz"), subject); err != nil {
		return 0, err
	}
	return seconds, volume.WriteCase(filepath.Join(dir, "case.npz"), cases[0])
}

func saveScan(path string, s prepare.Subject) error {
	shape, affine := s.CTVolume.Shape, s.CTVolume.Affine
	seg := make([]bool, shape.Len())
	for i, v := range s.SegVolume.Data {
		seg[i] = v != 0
	}
	start, end := affine.ToVoxel(*s.Start), affine.ToVoxel(*s.End)
	return atomicfile.Write(path, func(w io.Writer) error {
		return npz.Write(w, []npz.Entry{
			{Name: "ct", Shape: shape[:], Data: s.CTVolume.Data},
			{Name: "seg", Shape: shape[:], Data: seg},
			{Name: "spacing_mm", Shape: []int{3}, Data: scanSpacingMM[:]},
			{Name: "start", Shape: []int{3}, Data: start[:]},
			{Name: "end", Shape: []int{3}, Data: end[:]},
		})
	})
}

// abdomen returns a noisy body of fat and muscle in air, with a walled tube coiled in it.
func abdomen(shape volume.Shape, p packing) prepare.Subject {
	const airHU, fatHU, muscleHU, wallHU, lumenHU, noiseHU = -1000, -90, 50, 100, 20, 20
	affine := volume.Affine{{scanSpacingMM[2]}, {1: scanSpacingMM[1]}, {2: scanSpacingMM[0]}, {3: 1}}
	ct := &volume.Volume{Shape: shape, Affine: affine, Data: make([]float32, shape.Len())}
	seg := &volume.Volume{Shape: shape, Affine: affine, Data: make([]float32, shape.Len())}

	plane := shape[1] * shape[2]
	for i := range plane {
		v := shape.Voxel(i)
		switch r := math.Hypot((float64(v[1])/float64(shape[1])-0.5)/0.36, (float64(v[2])/float64(shape[2])-0.5)/0.47); {
		case r > 1:
			ct.Data[i] = airHU
		case r > 0.85 && r < 0.93:
			ct.Data[i] = muscleHU
		default:
			ct.Data[i] = fatHU
		}
	}
	for z := 1; z < shape[0]; z++ {
		copy(ct.Data[z*plane:], ct.Data[:plane])
	}
	clear(seg.Data) // commits its pages, as reading a file would have

	axis := coil(affine.ToWorld(volume.Voxel(shape).Point()), p)
	paintBalls(ct, axis, lumenRadiusMM+wallMM, wallHU)
	paintBalls(ct, axis, lumenRadiusMM, lumenHU)
	paintBalls(seg, axis, p.maskRadiusMM, 1)

	// Each row takes a random stretch of one table, which is far quicker than a draw for each voxel.
	random := rand.New(rand.NewPCG(0, 1))
	noise := make([]float32, 1<<16+shape[2])
	for i := range noise {
		noise[i] = float32(math.Round(noiseHU * random.NormFloat64()))
	}
	for first := 0; first < len(ct.Data); first += shape[2] {
		for x, v := range noise[random.IntN(1<<16):][:shape[2]] {
			ct.Data[first+x] += v
		}
	}
	return prepare.Subject{CT: "scan", Seg: "mask", CTVolume: ct, SegVolume: seg, Start: &axis[0], End: &axis[len(axis)-1]}
}

// coil returns points 2 mm apart on a wavy line that runs to and fro, layer upon layer, through the middle of a
// scan of the given extent. The loops keep their pitch, so the length follows the scan's volume: 512×512×600
// voxels hold 6 m, as an adult's small bowel is.
func coil(extentMM volume.World, p packing) []volume.World {
	const stepMM = 2
	rows, layers := max(int(0.4*extentMM[1]/loopPitchMM+0.5), 1), max(int(0.45*extentMM[2]/loopPitchMM+0.5), 1)
	var corners []volume.World
	for run := range rows * layers {
		layer, row := run/rows, run%rows
		if layer%2 == 1 {
			row = rows - 1 - row
		}
		y := extentMM[1]/2 + p.pitchMM*(float64(row)-float64(rows-1)/2)
		z := extentMM[2]/2 - p.pitchMM*(float64(layer)-float64(layers-1)/2)
		reach := 0.22 * extentMM[0] * float64(1-2*(run%2))
		corners = append(corners, volume.World{extentMM[0]/2 - reach, y, z}, volume.World{extentMM[0]/2 + reach, y, z})
	}
	var axis []volume.World
	for i, to := range corners[1:] {
		from := corners[i]
		steps := math.Ceil(math.Hypot(math.Hypot(to[0]-from[0], to[1]-from[1]), to[2]-from[2]) / stepMM)
		for step := range int(steps) {
			var at volume.World
			for k := range at {
				phase := float64(len(axis)) * stepMM / float64(23-4*k)
				at[k] = from[k] + (to[k]-from[k])*float64(step)/steps + p.waveMM*math.Sin(phase)
			}
			axis = append(axis, at)
		}
	}
	return axis
}

// paintBalls sets the voxels within radiusMM of any centre. The balls must lie inside the volume.
func paintBalls(v *volume.Volume, centres []volume.World, radiusMM float64, value float32) {
	span := func(centre, halfMM float64, axis int) (first, last int) {
		return int(math.Ceil(centre - halfMM/scanSpacingMM[axis])), int(centre + halfMM/scanSpacingMM[axis])
	}
	for _, centre := range centres {
		c := v.Affine.ToVoxel(centre)
		for z, lastZ := span(c[0], radiusMM, 0); z <= lastZ; z++ {
			for y, lastY := span(c[1], radiusMM, 1); y <= lastY; y++ {
				dz, dy := (float64(z)-c[0])*scanSpacingMM[0], (float64(y)-c[1])*scanSpacingMM[1]
				if left := radiusMM*radiusMM - dz*dz - dy*dy; left > 0 {
					row := v.Data[v.Shape.Index(volume.Voxel{z, y, 0}):]
					for x, lastX := span(c[2], math.Sqrt(left), 2); x <= lastX; x++ {
						row[x] = value
					}
				}
			}
		}
	}
}
