// Package notebook runs a gophernotes notebook as a compiled Go program, so that tests need no Jupyter.
//
// The code cells become nested blocks of one main function: a cell sees what earlier ones declared, and may declare
// a name again. Imports move to the top, and function declarations become variables. A cell's last expression is
// displayed as gophernotes displays it. Constructs that gophernotes' interpreter lacks are refused.
//
// With the flag -kernel, its tests also check scripts/install-kernel, on the stand-in for gophernotes in testdata.
//
// In two ways a run is stricter than the interpreter: a single cell cannot declare a name twice, and a variable
// inside a block or a function must be used.
package notebook
