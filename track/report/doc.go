// Package report gathers the episodes of an evaluation, and presents them as JSON, a text table, CSV or one HTML file.
//
// An [Evaluation] keeps paths and metrics but no scans, so its memory does not grow with the size of the cases.
// Names come from files, and stay text in every format.
package report
