// Package acceptance has only tests. They prepare and track scans with no setting but the ends, and judge the paths by other
// programs' centrelines and by true ones.
//
// The tests on synthetic scans take a few of each kind, unless -scans says how many. This gives the manual's figures:
//
//	go test ./internal/checks/acceptance -v -timeout 1h -run 'Real|Bowel|Verdict' -scans 40
//
// Under the tag noasm there are no tests.
package acceptance
