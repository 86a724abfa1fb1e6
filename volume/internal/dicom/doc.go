// Package dicom reads a series from a folder of DICOM files.
//
// The program dcm2niix decodes the pixels, whatever their compression and scaling, one slice to a process. The slices are
// grouped and placed here, from 14 of their tags. Nothing about the patient is read.
//
// The volumes that dcm2niix stacks are not used. In versions 1.0.20220720 and 1.0.20260724 they are misplaced for a gantry
// tilt of 20°, corrected or not, and lose slices that are numbered out of order. The older also misplaces uneven slices.
package dicom
