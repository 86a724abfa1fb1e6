// Package report gathers the episodes of an evaluation, and presents them as JSON, a text table, CSV or one HTML file.
// A [Cohort] does the same for the measures of many subjects.
//
// An [Evaluation] keeps paths and metrics but no scans, so its memory does not grow with the size of the cases.
// Names come from files, and stay text in every format.
//
// In the CSV, a name that a spreadsheet would run as a formula gets an apostrophe before it. The HTML has no script and
// makes no request. It has the means, the sorted episodes, progress against path length, a run's learning curve, the
// doubts, the table, and pictures with failures first and random paths last.
package report
