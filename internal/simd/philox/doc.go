// Package philox is the Philox4x32-10 counter-based generator of Salmon, Moraes, Dror and Shaw (2011).
package philox
