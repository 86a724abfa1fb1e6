// Package curve measures, resamples and smooths lines in space.
package curve
