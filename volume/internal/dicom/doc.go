// Package dicom reads a series from a folder of DICOM files.
//
// The program dcm2niix decodes the pixels, whatever their compression and scaling. The slices are grouped and placed
// here, from their own headers, because the volumes that dcm2niix stacks can lie millimetres from where the scanner
// put them when the gantry is tilted or the spacing varies. Nothing about the patient is read.
package dicom
