// Package cohort tracks and measures many subjects into one folder, and goes on where it left off.
//
// [Find] lists cases and subject folders, and [Run] takes them one at a time. For a subject NAME the folder gets:
//
//	NAME.mrk.json         the path
//	NAME.doubts.mrk.json  its doubts, if it has any
//	profiles/NAME.csv     its profile
//	summary.csv           a row for each subject of the last run
//	report.html           their table and pictures
//	.clew/                what each was made from, with its row and its pictures
//
// # Corrections
//
// These files in the folder correct a subject. The first three may be in any format of pathfile.ReadPoints.
//
//	NAME.via.mrk.json    points that the path must pass through, in order
//	NAME.start.mrk.json  one point, where it begins
//	NAME.end.mrk.json    and where it ends
//	NAME.mrk.json        if it is not as Run left it, a curve to measure with no tracking
//
// # Running again
//
// A subject is skipped if its files are there, and the contents of its inputs and corrections, and the settings, are as they were.
// One that failed is tried again. Nothing that a user has changed is replaced, and nor is the result of another subject
// of the same name, which is one whose place and contents both differ.
package cohort
