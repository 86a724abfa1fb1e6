// Package groupnorm computes group normalisation and its gradients on channels-last tensors.
//
// The members of a group are scattered over a sample, so the work is done by channel: one pass takes sums for each
// channel in float64, these are combined by group into coefficients for each channel, and a second pass applies
// them. Both passes treat a sample as flat rows of several voxels, with the coefficients repeated along a row,
// which fills whole vectors whatever the number of channels.
//
// Results must not overlap operands or the workspace.
package groupnorm
