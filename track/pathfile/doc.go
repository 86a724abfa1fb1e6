// Package pathfile reads and writes tracked paths, in the format that the file's extension names.
//
// In memory a path is always a list of points in RAS millimetres, whatever frame its file uses.
//
//	.csv       header path,x,y,z; then a path number, counted from 0, and RAS millimetres
//	.mrk.json  3D Slicer markups: one curve for each path, in LPS millimetres
package pathfile
