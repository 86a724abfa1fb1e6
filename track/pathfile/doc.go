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
package pathfile
