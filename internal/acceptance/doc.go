// Package acceptance has only tests. They prepare and track scans with no setting but the ends, and judge the paths by other
// programs' centrelines and by true ones.
//
// The tests of the verdict and of the bowel take a few scans of each kind. This gives the manual's figures:
//
//	go test ./internal/acceptance -v -timeout 1h -scans 40
//
// Under the tag noasm there are no tests.
package acceptance
