// Package unitscale brings a case from another program into 0..1, where Clew's own have their image and wall map.
package unitscale
