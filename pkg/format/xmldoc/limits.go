package xmldoc

import "bytes"

// What an element, attribute or comment costs, in the values of [event.Limits]. A tree holds its text too, in larger nodes.
const (
	valuesWhenConverted = 2
	valuesInTree        = 4
)

// A DOCTYPE is searched as a whole.
const maxDoctypeBytes = 1 << 20

// attributesOf counts those of the start tag with which a text begins, since the decoder would hold all before we saw one.
func attributesOf(text []byte) (count int) {
	if len(text) < 2 || text[0] != '<' || text[1] == '!' || text[1] == '?' {
		return 0
	}
	for {
		open := bytes.IndexAny(text, `"'>`)
		if open < 0 || text[open] == '>' {
			return count
		}
		length := bytes.IndexByte(text[open+1:], text[open])
		if length < 0 {
			return count
		}
		text = text[open+length+2:]
		count++
	}
}
