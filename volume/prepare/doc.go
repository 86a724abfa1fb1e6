// Package prepare makes cases from scans and masks.
//
// With no options it repairs the mask, measures the tube and picks what tracking needs: a spacing that keeps the
// tube's walls and its thinnest part, an intensity window that holds the lumen, the wall map that best marks the mask's
// boundary, and two ends in the middle of the lumen. The small bowel runs from the duodenum to the colon, where their
// masks are to be had. The [Report] says what was picked.
//
// Each subject is prepared by itself, unless [Options.Together] asks for one preparation that a policy can be trained on.
// Then the others are prepared as if a subject that fails had not been given, unless it fails only at the end, when
// its case is built and written.
//
// # Files and labels
//
// A volume may end in .nii.gz, .nii, .hdr, .hdr.gz, .seg.nrrd, .nrrd, .nhdr, .mha or .mhd, and its values must be finite.
// All 48 ways to store the axes give the same case. A mask that is blank or misses its scan is an error.
//
// A label is a number, or a name in the file's label table, which TotalSegmentator and Slicer write. Case is ignored, and
// a space or "-" equals "_". With no label, a mask of several is an error. In a folder, the tube's own mask may lie
// beside a label map that holds the tube too: it is used, with a warning, unless the map is newer by over a minute, which
// is an error. A number as the label picks the map.
//
// Probabilities, and one structure's smoothed or interpolated mask, are cut at half their maximum, on any scale. A label
// map that was resampled with interpolation is refused, since the rim of label 20 then holds every value up to 20:
// resample with nearest neighbours. Such a map is known by its graded edges together with flat regions at several values.
// If it was also rounded and its labels go no higher than about 5, it cannot be told from a true map of thin walls, and
// is read as it stands.
//
// # Repairs
//
// The mask is repaired on its own grid, before its ends are picked. Blank slices are bridged up to 3 or 12 mm of them, by
// interpolating the outline. So is a gap between two of the 32 largest pieces whose tips face each other, of up to 4
// voxels, or both 4 radii and 20 mm.
//
// A bridge needs the image's support. In each layer across the gap, half of the core must have values that lie in the
// range of the lumen on either side, and are half as common again there as around the tube. So a wall across the gap, or
// a tube that cannot be told from its surroundings, stops it.
//
// If both ends are given and still lie in separate pieces, each gap of up to 20 mm or 4 voxels between pieces that hold an end
// or 1% of the mask is closed by a thread of voxels, with a warning. A path that takes such a guess is doubtful.
//
// # Ends
//
// Each end comes from the first source that has it:
//
//   - given: one that is up to two voxels outside the mask moves in, with a warning.
//   - centerline: its first and last points in the mask.
//   - duodenum, colon: for a tube named small_bowel, where it meets them. Their masks come from the same label map by
//     name, or from files beside the bowel's.
//   - mask: the two points farthest apart through it, each moved to the middle of the lumen, about 0.6 radii in. The
//     start is the higher one. Given one end, the other is the farthest from it.
//
// A contact is a connected patch of the bowel within 4 mm, or one voxel, of its closest approach to the organ. The colon
// touches many loops, so the contact that reaches farthest through the bowel from the other end is taken, and the end is
// put in the lumen at its far part. While the other end is unknown, distance is from the mask's extremes. Contacts under
// 10 voxels, and those with the duodenum under a quarter of the largest, are passed over. Several draw a warning.
//
// An end falls back to the mask, with a warning, if the organ has no usable mask, is over 15 mm from the kept piece,
// touches only the half of the piece that is nearer the other end, or lies along the bowel, with a contact longer than
// both a third of the piece and six of its largest radii.
//
// # A true centreline
//
// It is stored as the case's centerline and gt_path_vol, for the metrics and for training by it. It is cut to the part
// between the ends, with a warning if that loses over 5%. If under 80% of its length is inside the mask, that is an
// error, which says whether LPS was taken for RAS.
//
// # Spacing and grid
//
// The spacing is the tube's median radius over 3.5, to two digits. A scan of cubic voxels that nearly suits keeps its
// own, and subjects that are prepared together get their median. Two details make it finer:
//
//   - Walls between loops, if the mask holds over 1.25 times a tube along its geodesic: at most 1.8 mm, but no finer for
//     that than the scan's finest voxel side, or a fourteenth of the radius, since a solid mass of loops seems far
//     wider than they are.
//   - The thinnest part, and the narrowest gap between loops that are not fused: at most two thirds of that radius or
//     gap, but no finer for that than the mask's finest voxel side, or what puts 2²⁴ voxels in the box around the tube.
//
// The grid is the whole scan, along its own axes, reordered to lie nearest to RAS. Sheared axes, as from gantry tilt, are
// resampled onto square ones. If that would exceed 2²⁵ voxels, it is only the tube and 32 voxels around it. The limit is
// 2²⁸. The image is resampled with anti-aliasing. A voxel of the new mask is set if the old one covers half of it; where
// that would break a thin tube, its axis is drawn in. Peaks are voxels on the crest of the mask's distance transform,
// deepest first, at least 4 apart, in thin stretches too.
//
// # Window and wall map
//
// The window maps −150 to 250 onto 0..1. If that would clip over a quarter of the lumen at the top, or three quarters at
// the bottom, that side moves out past the lumen's 99th or 1st percentile. A scan whose values span under 40 is taken as
// normalised, and keeps its range.
//
// The dark and bright filters are Meijering's ridge filter at σ 1 voxel, and edge is the gradient's magnitude at σ 0.7.
// The best of [CaseReport.WallScores] wins. If the layer around the mask is brighter, or darker, than both its sides,
// that ridge filter gets 0.1 extra. A score under 0.65 draws a warning. The map is scaled to be 0 on three quarters of
// the tube's axis and to have a median of 0.6 just outside the mask, and is clipped to 0..1.
package prepare
