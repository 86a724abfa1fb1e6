// Package fodf steers streamlines by fibre orientation distributions (fODFs), given as spherical harmonics, or by the
// residual bootstrap of a diffusion series.
//
// A [Field] holds the coefficients and a stopping map, and a [Getter] on it drives a track.Propagator. The rules are
// those of DIPY's LocalTracking with its deterministic-maximum and probabilistic direction getters, and a cutoff:
//
//  1. Coefficients are interpolated trilinearly and evaluated at the vertices of a [Sphere]. An amplitude below a
//     tenth of the largest counts as zero, and so does one below the cutoff.
//  2. A seed starts a streamline along each peak, the highest first. A peak must rise at least half as far as the highest
//     above the smallest amplitude, and lie 25° from any higher one. The stopping map is not read at a seed.
//  3. A step follows the strongest vertex within the maximum angle, or one drawn in proportion to its amplitude.
//  4. A half ends where no such vertex is left, or before a point that is outside the image or at which the interpolated
//     stopping map is no more than the threshold. Under a cutoff, a point at which no vertex is left is dropped too.
//  5. The backward half starts opposite the first forward step. In the voxel frame that step is taken in voxel indices,
//     as DIPY does, so where voxels are not cubes the turn at the seed can exceed the maximum angle. In the world frame
//     it is taken in millimetres.
//
// [ParallelTransport] replaces rules 3 and 5. It weighs 16 arcs that leave along the tangent, with curvatures spread over a disc, by the
// fODF along each at the middle and the end of its probe, and steps along one drawn by those weights. An arc whose middle is under the
// cutoff has none. Where the paper draws by rejection, this takes a fixed number of steps, which suits a GPU. The probe has no width.
//
// [Bootstrap] replaces rules 1 and 3. It interpolates the signal, fits it in harmonics, and adds to the fit its residuals, corrected for
// their leverage and drawn with replacement. The step follows that peak of the [Model]'s ODF which is nearest to the heading. A seed's
// peaks are those of its own signal.
//
// The basis is tested at up to 400 of the most anisotropic voxels, by the amplitude along each one's peak at 1, 2 and 4 voxels along it.
//
// A voxel with a NaN or infinite coefficient counts as empty, and such a value in the stopping map as 0.
//
// Most of a step is evaluating the fODF, with no tensor cores. The default sphere has 376 directions to the hemisphere,
// 7.1° to 8.5° apart. It is its own mirror image, which saves two thirds of those products, so another of the same size
// is slower. One of your own is a hemisphere of up to 8,192 unit vectors in the field's frame, or a full sphere.
//
// The field is held once, with each voxel's coefficients together: 196 bytes a voxel at order 8, and about twice that
// while it is read.
package fodf
