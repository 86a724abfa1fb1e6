package train

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/clew/clew/train/internal/run"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/train/internal/checkpoint"
)

// bestArray holds the file of the best policy, so that a run which goes back to a checkpoint takes that file back too.
const bestArray = "best policy"

// A record is what a checkpoint holds.
type record struct {
	identity
	snapshot
	Best best `json:"best,omitzero"`
}

func writeCheckpoint(f run.Folder, r record) error {
	arrays := r.sortedArrays(nil)
	if r.Best.file != nil {
		arrays = append(arrays, checkpoint.Array{Name: bestArray, Dtype: "safetensors", Data: r.Best.file})
	}
	return atomicfile.Rotate(f.Path(run.Checkpoint), f.Path(run.Previous), func(w io.Writer) error { return checkpoint.Write(w, r, arrays) })
}

// readCheckpoint returns the latest checkpoint, or nil if there is none. It does not pass over a damaged one, since
// that may be the first sign of a failing disk.
func readCheckpoint(f run.Folder) (*record, error) {
	r, err := readRecord(f.Path(run.Checkpoint))
	if r == nil && err == nil {
		r, err = readRecord(f.Path(run.Previous))
	}
	if !errors.Is(err, checkpoint.ErrDamaged) {
		return r, err
	}
	if previous, _ := readRecord(f.Path(run.Previous)); previous != nil {
		return nil, fmt.Errorf("%w; delete it and resume again, to go on from step %d in %s", err, previous.Steps, run.Previous)
	}
	return nil, fmt.Errorf("%w; there is no good one before it, so train again in another folder", err)
}

func readRecord(path string) (*record, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("checkpoint %s: it is not a regular file", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the checkpoint: %w", err)
	}
	r := new(record)
	if r.arrays, err = checkpoint.Read(data, r); err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", path, err)
	}
	r.Best.file = slices.Clone(r.arrays[bestArray].Data)
	return r, nil
}
