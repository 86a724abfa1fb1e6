package nifti

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
)

const (
	leadBytes     = 8 // of an extension: its size and its code
	caretCode     = 30
	maxTableBytes = 1 << 22
)

// caretDocument is the XML in which TotalSegmentator and Connectome Workbench name their labels.
type caretDocument struct {
	Labels []caretLabel `xml:"VolumeInformation>LabelTable>Label"`
}

type caretLabel struct {
	Key  string `xml:"Key,attr"`
	Name string `xml:",chardata"`
}

// findLabels returns the first label table in the bytes that follow a header, or nil. A damaged extension is no
// error, since the voxels do not depend on it.
func findLabels(block []byte, bigEndian bool) map[int]string {
	if len(block) < flagBytes || block[0] == 0 {
		return nil
	}
	for block = block[flagBytes:]; len(block) >= leadBytes; {
		var size [1]float64
		dtype.Type{Kind: 'i', Size: 4, BigEndian: bigEndian}.Decode(size[:], block)
		if size[0] < leadBytes || int(size[0]) > len(block) {
			break
		}
		if content := block[leadBytes:int(size[0])]; len(content) <= maxTableBytes && bytes.Contains(content, []byte("<LabelTable")) {
			return labelTable(content)
		}
		block = block[int(size[0]):]
	}
	return nil
}

func labelTable(content []byte) map[int]string {
	var document caretDocument
	if xml.Unmarshal(content, &document) != nil {
		return nil
	}
	labels := make(map[int]string)
	for _, label := range document.Labels {
		if key, err := strconv.Atoi(label.Key); err == nil {
			labels[key] = strings.TrimSpace(label.Name)
		}
	}
	return labels
}

// encodeLabels returns the little-endian bytes that follow a header: the flags, and a table if there are labels.
func encodeLabels(labels map[int]string) ([]byte, error) {
	if len(labels) == 0 {
		return make([]byte, flagBytes), nil
	}
	var document caretDocument
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		document.Labels = append(document.Labels, caretLabel{strconv.Itoa(key), labels[key]})
	}
	var text bytes.Buffer
	if err := xml.NewEncoder(&text).EncodeElement(document, xml.StartElement{Name: xml.Name{Local: "CaretExtension"}}); err != nil {
		return nil, err
	}
	size := (leadBytes + text.Len() + 15) &^ 15
	block := make([]byte, flagBytes+size)
	block[0] = 1
	binary.LittleEndian.PutUint32(block[flagBytes:], uint32(size))
	binary.LittleEndian.PutUint32(block[flagBytes+4:], caretCode)
	copy(block[flagBytes+leadBytes:], text.Bytes())
	return block, nil
}
