// Package volume holds 3D arrays that know where they lie in the patient: scans as their files give them
// ([Volume]), and scans made ready for tracking ([Case]).
//
// Arrays are C-ordered and indexed (z, y, x). An [Affine] maps the index (x, y, z) to RAS millimetres, as NIfTI's
// does. Positions in voxels ([Voxel], [Point]) and in millimetres ([World]) are different types, and only an
// Affine converts between them.
//
// Package prepare makes cases from scans and masks, and package phantom makes synthetic ones.
package volume
