// Package output holds the one rule by which commands replace files.
//
// A file that the user names is replaced, unless it is an input or holds their own work. A file whose name Clew
// chooses is replaced only if Clew made it from the same inputs and nothing has changed it since, which its [Stamp]
// tells. Force overrides both. A command's files change together, once all of them are whole.
package output
