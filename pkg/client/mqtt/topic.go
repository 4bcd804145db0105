package mqtt

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isForbidden reports a character for which a broker may close the connection.
func isForbidden(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

// CheckText refuses what the protocol cannot carry as a name.
func CheckText(text string) error {
	switch {
	case text == "" || len(text) > math.MaxUint16:
		return fmt.Errorf("has %d bytes, and MQTT takes 1 to 65535", len(text))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, isForbidden):
		return fmt.Errorf("%.100q holds a character that MQTT does not take", text)
	}
	return nil
}

// CheckFilter refuses a wildcard in a wrong place.
func CheckFilter(filter string) error {
	levels := strings.Split(filter, "/")
	for i, level := range levels {
		if strings.ContainsAny(level, "+#") && level != "+" && (level != "#" || i < len(levels)-1) {
			return errors.New(filter + ": a wildcard is a whole level, and # only the last")
		}
	}
	return CheckText(filter)
}

// Matches reports whether a filter's levels cover a topic.
func Matches(filter, topic string) bool {
	for {
		wanted, moreWanted, filterGoesOn := strings.Cut(filter, "/")
		level, moreLevels, topicGoesOn := strings.Cut(topic, "/")
		switch {
		case wanted == "#":
			return true
		case wanted != "+" && wanted != level:
			return false
		case !filterGoesOn || !topicGoesOn:
			return filterGoesOn == topicGoesOn || moreWanted == "#"
		}
		filter, topic = moreWanted, moreLevels
	}
}

// EscapeLevel percent-encodes what would make a text more than part of one level.
func EscapeLevel(text string) string {
	var escaped []byte
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if strings.ContainsRune("/+#%", r) || r == '$' && at == 0 || r == utf8.RuneError && size == 1 || isForbidden(r) {
			for _, b := range []byte(text[at : at+size]) {
				escaped = fmt.Appendf(escaped, "%%%02X", b)
			}
		} else {
			escaped = append(escaped, text[at:at+size]...)
		}
		at += size
	}
	return string(escaped)
}
