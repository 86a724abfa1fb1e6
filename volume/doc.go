// Package volume holds 3D arrays that know where they lie in the patient: scans as their files give them
// ([Volume]), and scans made ready for tracking ([Case]).
//
// Arrays are C-ordered and indexed (z, y, x). An [Affine] maps the index (x, y, z) to RAS millimetres, as NIfTI's
// does. Positions in voxels ([Voxel], [Point]) and in millimetres ([World]) are different types, and only an
// Affine converts between them.
//
// Package prepare makes cases from scans and masks, and package phantom makes synthetic ones.
//
// # NIfTI
//
// [Read] takes NIfTI-1 and NIfTI-2 in either byte order, plain or gzipped, as one file or as a .hdr/.img pair. Voxels are
// integers of 8 to 64 bits or floats of 32 or 64, scaled by scl_slope and scl_inter. Of up to 7 axes, a scan's or mask's
// further ones must have length one. Metres and microns become millimetres, and no unit means millimetres. Labels are named
// by the table that TotalSegmentator and Connectome Workbench put in a header extension. Complex, RGB, 1-bit and 128-bit
// voxels are refused, and so is Analyze 7.5, which does not tell left from right.
//
// The position is the sform's, or else the qform's. The two disagree if their origins are over 0.05 voxels apart, or their
// steps along an axis differ by over 0.2%. A warning then says how far apart they put the corners, and whether one mirrors
// the other. With neither, the voxel sizes run along RAS from 0,0,0, with a warning that positions may be mirrored.
//
// [Write] writes NIfTI-1, or NIfTI-2 if an axis is longer than 32767.
//
// # NRRD
//
// Versions 1 to 5 are read, attached or detached with one data file, with line and byte skips. The encodings are raw, gzip,
// bzip2, ASCII and hex, in either byte order, of every type but block. The spaces are LPS, RAS and LAS, in mm, cm, m, µm or
// nm. Up to three axes are spatial, with any others before, between or after them. A space with a time axis is refused, and
// so is data spread over several files.
//
// A file that names no patient space is taken as LPS, as 3D Slicer takes it. That draws a warning, and so does a file with
// only spacings, with no space origin, or with more data than its header describes.
//
// Slicer keeps the overlapping segments of a .seg.nrrd file in layers, whose label values repeat. A segment whose value an
// earlier one has gets a number above all the values. [Volume.Segment] gives one whole, whatever overlaps it.
//
// # MetaImage
//
// A .mha file is read, or a .mhd file with one data file, a LIST of them or a numbered pattern. HeaderSize may be −1. Data
// is text, or binary in either byte order, plain or with CompressedData. Voxels are as in NIfTI, scaled by
// ElementToIntensityFunctionSlope and ElementToIntensityFunctionOffset. Of up to 10 axes the first three are spatial, and
// channels count as a further one.
//
// The position is LPS, in the file's DistanceUnits or mm. It comes from Offset (or Origin, Position), TransformMatrix (or
// Rotation, Orientation) and ElementSpacing (or else ElementSize), and a file with no offset, spacing or directions draws a
// warning. As in ITK, AnatomicalOrientation places nothing, and one that contradicts the matrix draws a warning. So does a
// rotated file in which it is "???": VTK 9.7 writes those with the matrix transposed, and Clew reads them as ITK does.
//
// # MRtrix
//
// A .mif file is read, plain or gzipped, or a .mih file with one data file. It may have any strides, and voxels of single bits or of any
// real type. Its spatial axes keep their stored order and direction, as they would in NIfTI, and the others follow in MRtrix's order.
//
// # DICOM
//
// The program dcm2niix decodes each slice in a temporary folder, and Clew places it by the slice's own header. Subfolders are
// searched, but not through links. Other files, copies of a slice, localizers, lone images, colour images, reports and
// segmentations are passed over.
//
//   - Several series are an error that lists each one's number, description and size. [Reader.Series] and
//     prepare.Options.Series take the number or the description.
//   - A tilted gantry gives sheared axes, and no voxel is interpolated.
//   - Uneven or missing slices are interpolated to the finest spacing, with a warning. A gap of over both 12 mm and 1.5
//     times the median is an error.
//   - Two images of a series in one place, as in several phases, are an error.
//   - One file of many frames is read as dcm2niix stacks it, unless it is tilted or unevenly spaced.
//
// Each slice is converted once, or up to three times by prepare.Options.Together, which holds one scan at a time.
//
// # Case files
//
// The manual's page on formats lists the arrays that [ReadCase] needs. These are the others, of which end_offsets,
// mask_voxel_mm and repairs came with version 2, and the two of tube_detail with version 3.
//
//	affine          (4,4)    float64  maps (x, y, z, 1) to RAS mm; the identity if absent
//	centerline      (M,3)    float64  in either direction; one that lies mostly outside seg draws a warning
//	gt_path_vol     (D,H,W)  bool     the true centreline as voxels
//	lumen           (D,H,W)  bool     the true lumen, where seg holds more; errors are judged against it
//	end_offsets     (2,3)    float64  where the start and the end lie in their voxels, from −0.5 to 0.5
//	mask_voxel_mm   ()       float64  Case.MaskVoxelMM; a path is smoothed over steps of that size
//	repairs         ()       string   a JSON list of kind, position in RAS mm, volume_ml, and a bridge's gap_mm
//	preparation     ()       string   a JSON object of spacing_mm, window, wall_filter and wall_range
//	format_version  ()       int32    3
//
//	tube_detail         (2,d,h,w)  float32  the Scan and the Share of [Detail]
//	tube_detail_origin  (3,)       int32    its first voxel
//
// Any array may hold booleans, integers, or floats of 16, 32 or 64 bits, in either byte order and in C or Fortran order.
// Peaks and ends are rounded to the nearest voxel, and +Inf in a geodesic map is read as -Inf. These are refused:
//
//   - Volumes of different shapes, or an empty seg.
//   - NaN anywhere, or an infinity outside the geodesic maps.
//   - No peaks, or a peak outside the volume. A peak outside seg is allowed.
//   - An end outside seg, or both ends in one voxel.
//   - Ends that seg does not join, even through corners, or at which a geodesic map is not finite.
//   - An affine that is singular, or whose last row is not 0 0 0 1.
//
// # Size limits
//
//	a volume, or an array of a case       2³¹ values, and what memory holds
//	a case's peaks or centreline          2²⁴ values
//	NIfTI extensions                      64 MiB, with a label table of up to 4 MiB
//	an NRRD header or line skip           16 MiB, as is a byte skip in any encoding but raw
//	a MetaImage                           a header of 16 MiB, and 8,192 data files
//	a DICOM folder                        100,000 entries, and 64 MiB before a file's pixel spacing
//	gzip and zip data, unpacked           1032 times its packed size
//	bzip2 data, unpacked                  100,000 times its packed size, or 256 MiB if that is more
//	compressed data after the last voxel  1 MiB, unpacked
//
// Before memory is allocated, the size that a header claims is checked against these and against the file's length. A
// compressed volume must also yield a 32nd of its voxels first, and its checksum is verified.
package volume
