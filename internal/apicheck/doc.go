// Package apicheck holds the tests of Clew as a library: that another module can import it, that its public
// packages are documented, and that the examples need nothing internal.
package apicheck
