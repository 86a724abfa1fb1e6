// Package output holds the one rule by which commands replace files.
//
// A file that the user names is replaced, unless it is an input or holds their own work. A file whose name Clew
// chooses is replaced only if Clew made it from the same inputs and nothing has changed it since, which its [Stamp]
// tells. Force overrides both. A command's files change together, once all of them are whole.
//
// An input is kept under any name or link, and so are a volume's detached data and the files of a run that --policy names.
// A case of format version 1 has no stamp, and is replaced if its tube and its ends are the new case's.
//
// Each subject and each phantom is a job of its own, whose files wait in a hidden folder, .clew-*.tmp. Several commands may
// write in one folder at once. What a killed one leaves there is cleared by the next write, or after an hour if it ran on
// another machine.
package output
