// Package lanes is the device's side of the engine: a table of a chunk's streamlines, lanes that take rows from
// it, and a pool of the points they make.
//
// Points enter the pool in any order, each with its row and its place in that row. Prefix sums over the rows then
// give every point its place in the output. If the pool overflows, the lanes go on counting, and the rows are
// tracked again for one pool-sized window of the output at a time.
package lanes
