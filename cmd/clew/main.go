// Clew trains agents to follow tubes through 3D scans, and tracks with them.
//
// Run "clew help" for the commands. Each takes --json, which puts one JSON value on standard output; progress and warnings
// always go to standard error. After a failure that value has the key "error". The exit status is 0, 1 for an error, or 2 for
// bad usage.
package main

import "github.com/clew/clew/cmd/cli"

func main() { cli.Main() }
