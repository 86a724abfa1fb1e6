// Package nrrd reads NRRD images, attached or detached, and the segment names that 3D Slicer keeps in them.
package nrrd
