package pathfile

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// maxVTPTextBytes bounds what precedes the appended data, which is parsed whole.
const maxVTPTextBytes = 256 << 20

// A vtpDocument is the XML of a .vtp file, less its points' and cells' attributes.
type vtpDocument struct {
	attributes map[string]string // of the root
	Fields     struct {
		Arrays []vtpArray `xml:",any"`
	} `xml:"FieldData"`
	Pieces []vtpPiece `xml:"Piece"`

	appendedAt       int64 // in the file, or 0 if there is no appended data
	appendedEncoding string
}

type vtpPiece struct {
	NumberOfPoints int64 `xml:",attr"`
	NumberOfVerts  int64 `xml:",attr"`
	NumberOfLines  int64 `xml:",attr"`
	NumberOfPolys  int64 `xml:",attr"`
	NumberOfStrips int64 `xml:",attr"`

	Points []vtpArray `xml:"Points>DataArray"`
	Verts  []vtpArray `xml:"Verts>DataArray"`
	Lines  []vtpArray `xml:"Lines>DataArray"`
}

type vtpArray struct {
	Name               string `xml:",attr"`
	NumberOfComponents int    `xml:",attr"`
	Type               string `xml:"type,attr"`
	Format             string `xml:"format,attr"`
	Offset             int64  `xml:"offset,attr"`
	Text               []byte `xml:",chardata"`
}

var errNotVTP = errors.New("not a VTK XML file: it does not start with a VTKFile element")

// parseVTP stops at the appended data, which need not be XML.
func parseVTP(in *input) (*vtpDocument, error) {
	r := bufio.NewReader(io.NewSectionReader(in.file, 0, min(in.size, maxVTPTextBytes)))
	if start, _ := r.Peek(512); !bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \t\r\n"), []byte("<")) {
		return nil, errNotVTP
	}
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // all that is used is ASCII
	var d vtpDocument
	for {
		token, err := decoder.Token()
		if err == io.EOF && d.attributes != nil {
			return &d, nil
		}
		if element, ok := token.(xml.StartElement); ok {
			switch name := element.Name.Local; {
			case d.attributes == nil:
				err = d.readRoot(in, element)
			case name == "PolyData":
				err = decoder.DecodeElement(&d, &element)
			case name == "AppendedData":
				gap, err := r.ReadSlice('_')
				if err != nil || len(bytes.TrimSpace(gap)) > 1 {
					return nil, errors.New("the appended data does not start with an underscore")
				}
				d.appendedAt, d.appendedEncoding = decoder.InputOffset()+int64(len(gap)), attributesOf(element)["encoding"]
				return &d, nil
			}
		}
		if bad, ok := errors.AsType[*strconv.NumError](err); ok {
			return nil, fmt.Errorf("found %s where a count or an offset should be", excerpt(bad.Num))
		} else if err != nil && decoder.InputOffset() == maxVTPTextBytes {
			return nil, fmt.Errorf("the XML is over the limit of %d bytes; save the file with appended data", maxVTPTextBytes)
		} else if err != nil {
			return nil, err
		}
	}
}

func (d *vtpDocument) readRoot(in *input, root xml.StartElement) error {
	if d.attributes = attributesOf(root); root.Name.Local != "VTKFile" {
		return errNotVTP
	}
	if kind := d.attributes["type"]; kind != "PolyData" {
		return fmt.Errorf("the file holds %s; paths are PolyData", excerpt(kind))
	}
	end, err := io.ReadAll(in.from(max(0, in.size-1024)))
	if err == nil && !bytes.Contains(end, []byte("</VTKFile>")) {
		return errTruncated
	}
	return err
}

func attributesOf(element xml.StartElement) map[string]string {
	attributes := map[string]string{}
	for _, a := range element.Attr {
		attributes[a.Name.Local] = a.Value
	}
	return attributes
}
