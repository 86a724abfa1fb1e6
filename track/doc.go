// Package track follows tubes with a trained policy.
//
// [Follow] gives a path through a case, and [Evaluate] gives one from each of its ends.
// Neither takes anything from a case's geodesics or centreline to steer or to stop. Package score has the
// metrics, and package pathfile writes paths for other programs. A [Figure] shows a path in a notebook.
package track
