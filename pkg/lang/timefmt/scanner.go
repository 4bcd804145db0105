package timefmt

import (
	"strings"
	"unicode/utf8"
)

// scanner reads the parts that layouts and ISO 8601 share. Each method reports whether it read one.
type scanner struct {
	rest string
}

// take reads a text in either letter case.
func (s *scanner) take(text string) bool {
	rest := s.rest
	if len(rest) < len(text) {
		return false
	}
	for i := range len(text) {
		if a, b := rest[i], text[i]; a != b {
			if a|b < utf8.RuneSelf && a^b != 'a'-'A' || !strings.EqualFold(rest[:len(text)], text) {
				return false
			}
			break
		}
	}
	s.rest = rest[len(text):]
	return true
}

// takeByte reads just this byte.
func (s *scanner) takeByte(b byte) bool {
	if s.rest == "" || s.rest[0] != b {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) digits(most int) string {
	n := 0
	for n < most && n < len(s.rest) && s.rest[n]-'0' <= 9 {
		n++
	}
	return s.rest[:n]
}

func (s *scanner) number(into *int, least, most int) bool {
	rest, count, n := s.rest, 0, 0
	for ; count < most && count < len(rest) && rest[count]-'0' <= 9; count++ {
		n = n*10 + int(rest[count]-'0')
	}
	if count < least {
		return false
	}
	*into, s.rest = n, rest[count:]
	return true
}

// fraction reads the digits after a decimal point, as billionths.
func (s *scanner) fraction(into *int, most int) bool {
	digits := s.digits(most)
	n := 0
	for i := range 9 {
		n *= 10
		if i < len(digits) {
			n += int(digits[i] - '0')
		}
	}
	*into, s.rest = n, s.rest[len(digits):]
	return digits != ""
}

// offset reads Z, +09, +0900 or +09:00, which may follow UTC or GMT, or one of those alone.
func (s *scanner) offset(r *reading) bool {
	r.hasOffset = true
	named := s.rest != "" && s.rest[0] > '9' && (s.take("Z") || s.take("UTC") || s.take("GMT"))
	sign := 1
	if s.takeByte('-') {
		sign = -1
	} else if !s.takeByte('+') {
		return named
	}
	var hours, minutes int
	if !s.number(&hours, 1, 2) {
		return false
	}
	if colon := s.takeByte(':'); !s.number(&minutes, 2, 2) && colon {
		return false
	}
	r.offset = sign * (hours*60 + minutes) * 60
	return hours <= 23 && minutes <= 59
}

// name reads the longest of the names, and gives its number.
func (s *scanner) name(into *int, names []name) bool {
	if s.rest == "" {
		return false
	}
	first := s.rest[0]
	for i := range names {
		if n := &names[i]; (n.initial == first|0x20 || first >= utf8.RuneSelf) && s.take(n.text) {
			*into = n.number
			return true
		}
	}
	return false
}

// zoneName reads a name such as PDT or America/Los_Angeles.
func (s *scanner) zoneName() string {
	text := s.rest
	s.rest = strings.TrimLeftFunc(text, func(r rune) bool { return isLetter(r) || strings.ContainsRune("0123456789/_+-", r) })
	return text[:len(text)-len(s.rest)]
}
