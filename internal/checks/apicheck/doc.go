// Package apicheck holds the tests of Clew as a library: that another module can import it, that its public
// packages are documented, that imports run down one order of layers, that the top-level internal holds only what is
// shared, that the examples need nothing internal, and that no call into tensor or cu hides memory from the collector.
package apicheck
