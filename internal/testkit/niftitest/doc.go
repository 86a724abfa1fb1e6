// Package niftitest makes NIfTI files for tests.
package niftitest
