package graph

import (
	"fmt"
	"html"
	"strings"
)

var bufferColours = [][2]string{{"computed", "#5b8fd0"}, {"result", "#3d9c6b"}, {"workspace", "#c9a23f"}}

// SVG draws the arena: steps run from left to right and addresses from top to bottom, and each box is a buffer
// while it is in use. Hovering over a box names it. A red line marks the step of each copy.
func (x *Explanation) SVG() string {
	const left, top, width, height = 70.0, 56.0, 860.0, 420.0
	stepWidth, byteHeight := width/float64(len(x.Steps)+1), height/float64(max(x.ArenaBytes, 1))
	var svg strings.Builder
	label := func(atX, atY float64, anchor, format string, args ...any) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f" text-anchor="%s">%s</text>`+"\n", atX, atY, anchor, xmlText(fmt.Sprintf(format, args...)))
	}

	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]v" height="%[2]v" viewBox="0 0 %[1]v %[2]v" font-family="sans-serif" font-size="13">`+"\n",
		left+width+20, top+height+44)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	label(left, 20, "start", "Arena of %s (%s without reuse), beside %s of state; %d state copies",
		formatBytes(x.ArenaBytes), formatBytes(x.UnplannedBytes), formatBytes(x.StateBytes), x.StateCopies)
	fmt.Fprintf(&svg, `<rect x="%v" y="%v" width="%v" height="%v" fill="#f3f4f6"/>`+"\n", left, top, width, height)

	for i, colour := range bufferColours {
		fmt.Fprintf(&svg, `<rect x="%v" y="33" width="12" height="12" fill="%s"/>`+"\n", left+110*float64(i), colour[1])
		label(left+110*float64(i)+17, 44, "start", "%s", colour[0])
		for _, b := range x.Buffers {
			if b.Kind != colour[0] {
				continue
			}
			fmt.Fprintf(&svg, `<rect class="buffer" x="%.2f" y="%.2f" width="%.2f" height="%.2f" fill="%s" stroke="white" stroke-width="0.4"><title>%s</title></rect>`+"\n",
				left+float64(b.First)*stepWidth, top+float64(b.Offset)*byteHeight, float64(b.Last-b.First+1)*stepWidth,
				max(float64(b.Bytes)*byteHeight, 1), colour[1], xmlText(fmt.Sprintf("%v: %s, steps %d-%d", b.Label(), formatBytes(b.Bytes), b.First, b.Last)))
		}
	}
	for i, s := range x.Steps {
		if strings.HasSuffix(s.Kernel, " copy") {
			fmt.Fprintf(&svg, `<path d="M%.2f %vv%v" stroke="#d62839" stroke-dasharray="4 3"><title>%s</title></path>`+"\n",
				left+(float64(i)+0.5)*stepWidth, top, height, xmlText(fmt.Sprintf("%s: %v", s.Kernel, s.Label())))
		}
	}

	label(left-6, top+10, "end", "0")
	label(left-6, top+height, "end", "%s", formatBytes(x.ArenaBytes))
	for i := 0; i < len(x.Steps); i += (len(x.Steps) + 9) / 10 {
		label(left+(float64(i)+0.5)*stepWidth, top+height+16, "middle", "%d", i)
	}
	label(left+width/2, top+height+36, "middle", "step")
	return svg.String() + "</svg>\n"
}

// xmlText escapes text, and replaces the control characters that XML cannot hold.
func xmlText(s string) string {
	return html.EscapeString(strings.Map(func(r rune) rune { return choose(r < ' ', ' ', r) }, s))
}
