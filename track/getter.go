package track

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

// A Getter tells a Propagator where streamlines go. It adds nodes to the Propagator's graphs, so it runs on any
// device. Begin and Advance are each called once for each device, never at the same time, and with different graphs.
// A getter that wraps a policy's may get one more call of each first, which ends in an error from the policy's getter:
// pass that on, and the Propagator starts again with the policy's limits.
//
// Points are float32 voxel coordinates (z, y, x). Directions and headings are three float32 that mean what the
// getter likes: the Propagator only keeps and negates them. A row's results must not depend on any other row.
//
// Take random numbers from Lanes.Random. For a frame to transport or a bootstrap sample, make a graph.State with a row for
// each lane, and reset it where Lanes.Fresh holds.
//
// A later release will add no method to Getter, but may add fields to the structs that it takes and gives.
type Getter interface {
	// Grid returns the image that points lie in.
	Grid() (volume.Shape, volume.Affine)
	// Begin gives the first direction of each streamline that each seed starts.
	Begin(Seeds) (Beginnings, error)
	// Advance takes one step in each lane.
	Advance(Lanes) (Advance, error)
}

// Seeds are S points inside the image, as nodes. Rows that hold no seed repeat a valid point.
type Seeds struct {
	Device  graph.Device // that the nodes will run on
	Points  *G.Node      // (S, 3) float32, in voxels
	Indices *G.Node      // (S) int64: each seed's place among all the seeds
}

// Beginnings are the streamlines that seeds start: at most K each, where the getter chooses K.
type Beginnings struct {
	Directions *G.Node // (S, K, 3) float32
	Counts     *G.Node // (S) int32, from 0 to K: how many of a seed's directions count

	Close func() error // if not nil, called once the nodes will run no more
}

// Lanes are L streamlines under way, as nodes. A lane tracks a streamline forward, then backward from the same
// seed, and then takes up another.
type Lanes struct {
	Device graph.Device // that the nodes will run on
	Points *G.Node      // (L, 3) float32: the last point kept, or the seed when a half begins
	// Headings (L, 3) float32 are what the last step gave. The forward half begins with the seed's direction, and
	// the backward half with minus what the first forward step gave, or minus that direction if the step stopped.
	Headings *G.Node
	Active   *G.Node // (L) bool: the results of other lanes are ignored, and their inputs are stale but finite
	Fresh    *G.Node // (L) bool: this is a streamline's first step, so reset any state that the lane has
	Backward *G.Node // (L) bool: this is the second half
	Steps    *G.Node // (L) int32: the points kept in this half, without the seed
	Kept     *G.Node // (L) int32: the same in both halves
	Seed     *G.Node // (L) int64: the index of the streamline's seed
	Branch   *G.Node // (L) int32: which of that seed's streamlines it is

	// Random returns (L, n) float32 values in [0, 1). Each depends only on PropagatorOptions.Seed, its column, the seed's
	// position, how many seeds had that position before it, which of the seed's streamlines this is, the half and the step.
	Random func(n int) (*G.Node, error)
}

// An Advance is one step of each lane.
type Advance struct {
	Points   *G.Node // (L, 3) float32: where the step ends
	Headings *G.Node // (L, 3) float32: for the next step's Lanes
	// Stop (L) int32 is an env.Cause. Any but Going ends the half and discards the point. The Propagator itself stops
	// at a point outside the image, and at one that has not moved.
	Stop *G.Node
	// Tentative (L) bool may be nil. A tentative point is discarded if its half ends before a point that is not.
	Tentative *G.Node
	// Retracts makes a Stop of env.NoDirection discard the point that the step was from too, unless that is the seed. It does
	// not go with Tentative.
	Retracts bool

	Writes []*G.Node    // versions of the getter's own states to keep as results; its writes run, listed or not
	Close  func() error // if not nil, called once the nodes will run no more
}

// Going is the Stop of a lane that goes on.
const Going = env.Running
