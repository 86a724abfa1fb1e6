// Package apicheck holds the tests of Clew as a library: that another module can import it, that its public
// packages are documented, that imports run one way, and that the examples need nothing internal.
package apicheck
