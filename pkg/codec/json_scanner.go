package codec

type scanState uint8

const (
	open scanState = iota
	closed
	broken
)

// scanner finds the end of a JSON value by its quotes and brackets alone. It gives up where
// the value cannot go on, so that a line which was cut short does not swallow the good ones after it.
type scanner struct {
	state      scanState
	isWord     bool // a number, true, false, null, or no JSON at all
	closer     byte
	oneLine    bool // a line break breaks the value
	spansLines bool

	depth, maxDepth                             int
	inString, escaped, afterValue, afterNewline bool
	previous                                    byte
}

func newScanner(first byte, maxDepth int) scanner {
	s := scanner{isWord: !isOpening(first), closer: '}', maxDepth: maxDepth}
	if first == '[' {
		s.closer = ']'
	}
	return s
}

// scan reads on while the value is open, and returns how many of the bytes are its own.
func (s *scanner) scan(data []byte) int {
	if s.isWord {
		return s.scanWord(data)
	}
	for i, c := range data {
		if s.breaksAt(c) {
			s.state = broken
			return i
		}
		s.previous = c
		switch {
		case s.inString:
			s.inString, s.escaped = s.escaped || c != '"', !s.escaped && c == '\\'
		case isSpace(c):
			if c == '\n' {
				s.afterNewline, s.spansLines = true, true
			}
			continue
		case c == '{' || c == '[':
			s.depth, s.afterValue = s.depth+1, false
		case c == '}' || c == ']':
			s.depth, s.afterValue = s.depth-1, true
		default:
			s.inString, s.afterValue = c == '"', c != ',' && c != ':'
		}
		s.afterNewline = false
		if s.depth == 0 && !s.inString {
			s.state = closed
			return i + 1
		}
	}
	return len(data)
}

func (s *scanner) breaksAt(c byte) bool {
	if c == '\n' {
		return s.inString || s.oneLine || s.depth > s.maxDepth
	}
	if !s.afterNewline || !s.afterValue || isSpace(c) || c == ',' || c == ':' || c == '}' || c == ']' {
		return false
	}
	return c != '"' || s.previous == '\n' // an indented key only lacks its comma
}

func (s *scanner) scanWord(data []byte) int {
	for i, c := range data {
		if isSpace(c) || c == ',' || c == ']' {
			s.state = closed
			return i
		}
	}
	return len(data)
}

func isOpening(c byte) bool {
	return c == '{' || c == '[' || c == '"'
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\t' || c == '\r' || c == '\n'
}
