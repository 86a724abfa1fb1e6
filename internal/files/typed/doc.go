// Package typed turns text files, as people type them and as Windows programs save them, into plain UTF-8 lines.
package typed
