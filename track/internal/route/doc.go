// Package route finds ways through a case's mask, and chooses between them with no truth.
//
// A [Tube] holds the minimal path. That, or a walker's attempt, becomes a [Candidate]: centred, with the evidence that
// ranks it and from which package track takes its doubts.
package route
