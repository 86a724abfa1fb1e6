// Package pathfile reads and writes tracked paths, in the format that the file's extension names.
//
// In memory a path is always a list of points in RAS millimetres, whatever frame its file uses.
//
//	.csv       header path,x,y,z; then a path number, counted from 0, and RAS millimetres
//	.mrk.json  3D Slicer markups: one curve for each path, in LPS millimetres
//	.vtk       legacy polydata: one line for each path, in the frame that its title names
//	.vtp       XML polydata: one line for each path, in the frame that its field SPACE names
//	.tck       MRtrix tracks, in RAS millimetres
//	.trk       TrackVis tracks, in millimetres along the axes of a reference grid
//	.trx       a zip of RAS millimetres and offsets, with a reference grid
//
// Slicer's .fcsv, and tables named .tsv or .txt, are read but not written.
//
// [Read] and [Write] take all paths at once; [ReadSeq] and [WriteSeq] take one at a time. [ReadPoints] reads a
// plain list of points, such as seeds.
//
// WriteSeq needs the same memory for any number of paths, and so does ReadSeq, except
// for .mrk.json, .vtk, .vtp and a table whose path numbers do not rise. With no paths, Write makes a valid empty file. A file
// that is truncated, empty, in another format or over a limit gets an error that names it and the cause, but a table that
// was cut after a digit looks whole.
//
// # Grids and frames
//
// Give [WithGrid] when writing .trk or .trx; the default is 256³ voxels of 16 mm around the origin. Readers may disagree on
// the axes of a grid that is turned by about 45°, and so mirror the points. A .trk file, which is of version 2, then records
// an upright grid that covers the scan. A .trx file is written uncompressed, and a .vtk file in binary. Polydata can
// hold [WithRadii], and a .tck file [WithSettings].
//
// The frame of polydata is SPACE=RAS or SPACE=LPS in a .vtk file's title, which is its second line, or a string field SPACE
// in either format. A file with the title that MRtrix writes is RAS. Any other is taken as LPS, and [WithWarnings] tells of
// it. Older SlicerDMRI fibre bundles are unmarked RAS: add SPACE=RAS to their title, or in a .vtp file add this after
// <PolyData>:
//
//	<FieldData><Array type="String" Name="SPACE" NumberOfTuples="1" format="ascii">82 65 83 0</Array></FieldData>
//
// # Files from other programs
//
// Positions are read, and other data and empty paths are skipped.
//
//   - .mrk.json: curves, closed curves, lines and point lists, each as one path, in LPS or RAS and in mm or µm. Points that
//     were never placed are skipped.
//   - .fcsv: the placed points, as one path. CoordinateSystem is RAS, LPS, 0 (RAS) or 1 (LPS), and IJK is refused. A file from
//     Slicer 3 is RAS.
//   - .vtk: the LINES of legacy polydata up to version 5.1, ASCII or binary.
//   - .vtp: the lines of every piece. With none, the vertices or else all points are one path, and a surface is refused. Data
//     is ASCII, inline binary, or appended as raw or base64; plain, zlib, LZ4 or LZMA; with headers of 32 or 64 bits; in
//     either byte order.
//   - .tck: float32 or float64, in either byte order.
//   - .trk: either byte order, with scalars and properties, and with or without a count. Points are placed as nibabel places
//     them. A warning tells if vox_to_ras or voxel_order is missing, or if the two put the axes in different orders.
//   - .trx: a stored or deflated zip, but not a folder, of floats of 16, 32 or 64 bits and offsets of 32 or 64.
//
// # Tables
//
// Text is UTF-8, or UTF-16 with a byte order mark, with any line ends. Blank rows and # comments are skipped. Separators are
// commas, semicolons, tabs or spaces, and decimal commas go with the last three, or in quotes.
//
// A header names x,y,z or r,a,s or l,p,s or ParaView's Points:0 to Points:2, in any order. It may have a title above it and
// units below, or be a comment, as NumPy writes it. A column "path" holds each path's number or name. Other columns are
// ignored, but for Slicer's "defined", where 0 skips the row.
//
// With no header, or one that only counts the columns, as pandas, R and MATLAB write, three numbers are x, y and z. Text may
// stand beside them. In a path file four numbers are path,x,y,z, with a warning, if the first counts paths from 0 or 1. A
// label in the first column may start with #: the row "#3,1.5,-2,3" is a point, with a warning.
//
// The frame is RAS, unless the header is l,p,s, or a comment, title or header above the points says LPS, as in
// "# CoordinateSystem = LPS", "# in LPS" or "x_lps".
//
// Each of these is ambiguous, and so an error that gives the line and the mend:
//
//   - A first line 0,1,2 with whole numbers in the next may be pandas' header. Add the header x,y,z.
//   - "# F-3,1.5,-2,3" among labelled rows may be a point. Delete the row, or quote the label.
//   - A comment such as "# from LPS to RAS" may mean either. Add "# CoordinateSystem = RAS", or LPS.
//   - In a path file, a column such as "branch" that sorts the rows into a few sets may mean several paths. Name it "path"
//     or "note".
//   - "1,690" between commas, with no number that settles it, may be 1690 or 1.69. Use a decimal point, or no mark.
//   - A row labelled Total or Mean may be a summary. Delete the row, or change the label.
//
// # Size limits
//
//	a coordinate                           10⁹ mm
//	points in one path                     10 million
//	points read into memory at once        200 million
//	a table's line, a .tck or .trx header  1 MiB
//	a .mrk.json file, to read              128 MiB, about a million points
//	a .vtp file, to read                   256 MiB before its appended data, and 64 MiB in a compressed block
//	the same, unpacked                     100 times its size, or 16 MiB if that is more
//	a deflated .trx member over 16 MiB     100 times its compressed size
//	points plus paths in .vtk, to write    2³¹ − 1
//	a side of the grid in .trk and .trx    32,767 voxels
package pathfile
