// Package manual has only tests. They run the commands and compile the Go in README.md, CONTRIBUTING.md, CHANGELOG.md,
// docs/*.md and the READMEs of bench and examples, as those stand in the pages. They also check that relative links and their
// anchors resolve, that the README's table names every page of docs, and that those pages hold under 14,000 words.
//
// Every fenced block names its language, which decides what is done with it.
//
//	sh      runs under bash -euo pipefail
//	go      compiles against this module
//	toml    loads through train.ReadConfig
//	json    parses
//	text    is a listing, and may hold no clew command
//
// A block in any other language must be marked as not run. A marker is an HTML comment on the line before the
// block, which has at most one.
//
//	<!-- not run: REASON -->   The block cannot run here. Its clew lines must still name known commands and flags,
//	                           and its make targets must exist. The same goes for code spans in the prose.
//	<!-- needs: mpi -->        The block runs only under the build tag mpi, with a binary built with that tag.
//	                           Otherwise it is checked like one that is not run.
//	<!-- file: NAME -->        The block is saved under that name for the page's later commands, and is not run.
//	<!-- assumes: PARAMS -->   The Go fragment uses these variables, written as a function's parameters.
//
// A Go block that starts with a package clause is a whole program. Any other becomes the body of a function that
// returns an error. It may leave variables unused, and gets the imports that it needs, with Gorgonia as G.
//
// A page's sh blocks run in order, each in a new shell, in a folder of the page's own. That folder starts with small
// synthetic inputs:
//
//	cases/, unseen/                          four phantoms and one, named phantom-000.npz and so on
//	case.npz                                 a phantom that starts at the voxel (13, 16, 17)
//	ct.nii.gz, aorta.nii.gz                  its scan and mask; the tube starts at -41.3,186.7,344.7
//	subjects/s01, subjects/s02               the same as subject folders
//	seeds.csv                                points in its tube
//	fodf.nii.gz, fa.nii.gz, mask.nii.gz      a field of fODFs, its stopping map, and a seed mask
//	seeds.txt                                points in that field
//
// The clew on the PATH is freshly built. To save time, flags that shrink the work are appended to train, demo, phantom
// and bench, where they override the page's own. Under the tag noasm and on Windows there are no tests.
package manual
