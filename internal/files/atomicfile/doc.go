// Package atomicfile writes files that are either whole or absent, one at a time or as a [Batch]. Any number of
// processes may write in one folder, and each clears away what killed ones have left there.
package atomicfile
