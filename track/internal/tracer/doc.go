// Package tracer follows a tube from one point through an image that has no mask, by fitting short cylinders.
//
// A cylinder fits where the image is at one level inside it and at another all round it. The lumen may be brighter or darker
// than its surroundings, and no level is known beforehand. The few cylinders that fit best at the start each say what the
// tube might be, and a beam search follows each both ways, while the radius and the levels drift. The trace that gathers the
// most fit is kept. Nothing is learnt, and nothing is random.
//
// Positions are (z, y, x) in millimetres from the first voxel.
package tracer
