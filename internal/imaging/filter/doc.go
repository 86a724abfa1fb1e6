// Package filter smooths, resamples and differentiates C-ordered 3D arrays.
//
// Every filter is separable, and each axis is a banded matrix with the border rule built in. An output slice is
// made from start to finish by one thread, so scratch memory is a few slices and results do not depend on the
// thread count.
package filter
