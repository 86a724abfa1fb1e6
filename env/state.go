package env

import "github.com/clew/clew/ops"

// Checkpoints hold these names.
const pathMaskName, peakMaskName = "path mask", "visited peaks"

// Endings returns how many episodes have ended for each cause, in all lanes, since New.
func (e *Env) Endings() (map[Cause]int, error) {
	if err := e.device.Fetch(e.endings); err != nil {
		return nil, err
	}
	counts := map[Cause]int{}
	for cause, n := range e.endings.Int64s() {
		if Cause(cause) != Running && n > 0 {
			counts[Cause(cause)] = int(n)
		}
	}
	return counts, nil
}

// BytesPerLane returns the most memory that one lane's own state can take.
func (e *Env) BytesPerLane() int {
	bytes := e.path.BytesPerLane() + e.peaks.BytesPerLane()
	for _, t := range e.episodes {
		bytes += int(t.MemSize()) / e.lanes
	}
	return bytes
}

// Masks returns the stores of the lanes' masks, by the names that their states have in a graph. A checkpoint saves
// these by their MarshalBinary, which leaves out what is not drawn.
func (e *Env) Masks() map[string]*ops.MaskStore {
	return map[string]*ops.MaskStore{pathMaskName: e.path, peakMaskName: e.peaks}
}
