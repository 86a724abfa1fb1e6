// Package released has only tests. They hold Clew to the files that its releases have written: a case, a policy
// and a checkpoint for each format version, which must go on opening.
//
// Once a version is released its folder in testdata never changes. For a new version, add its name to releases. Until it
// is released, this writes it afresh:
//
//	go test ./internal/checks/released -update
package released
