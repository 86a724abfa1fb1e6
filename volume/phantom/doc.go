// Package phantom makes synthetic cases whose true centreline is known.
//
// A phantom is one smooth tube, coiled so that over half of it lies against another loop with only a thin wall
// between them, and imaged like the small bowel in CT. Its wall map is filtered from the noisy image, as a real
// scan's is, and knows nothing of the truth.
package phantom
