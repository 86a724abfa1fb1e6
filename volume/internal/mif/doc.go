// Package mif reads MRtrix images: .mif, .mif.gz, and .mih with one data file.
package mif
