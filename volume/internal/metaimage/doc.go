// Package metaimage reads ITK's MetaImage files: .mha, and .mhd with the data files that it names.
package metaimage
