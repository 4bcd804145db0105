package timefmt

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Layout is a compiled Joda layout, such as yyyy-MM-dd'T'HH:mm:ss.SSSZ.
type Layout struct {
	tokens  []token
	hasYear bool
	hasDate bool
}

// token is a run of one pattern letter, or else literal text.
type token struct {
	letter  byte
	count   int
	literal string
	packed  bool // a number follows at once, so this one has exactly count digits
	dotted  bool // a dot follows, which so is not part of a short name
	// A fraction may come in groups, as in ss.SSS.SSS.
	grouped      bool
	digitsBefore int
}

const patternLetters = "yYxMdDweEaHhKkmsSzZX"

// Compile reads a Joda layout.
func Compile(text string) (*Layout, error) {
	if err := refuseStrftime(text); err != nil {
		return nil, err
	}
	l := &Layout{}
	for rest := text; rest != ""; {
		t, after, err := nextToken(rest)
		if err != nil {
			return nil, fmt.Errorf("time layout %q: %w", text, err)
		}
		if last := len(l.tokens) - 1; last >= 0 {
			l.tokens[last].packed, l.tokens[last].dotted = t.isNumber(), strings.HasPrefix(t.literal, ".")
		}
		l.hasYear = l.hasYear || t.isYear()
		l.hasDate = l.hasDate || strings.IndexByte("yYxMdDw", t.letter) >= 0
		l.tokens, rest = append(l.tokens, t), after
	}
	if len(l.tokens) == 0 {
		return nil, errors.New("a time layout is empty")
	}
	l.groupFraction()
	return l, nil
}

// groupFraction lets each S after the first go on with the digits of the same second.
func (l *Layout) groupFraction() {
	var previous *token
	for i := range l.tokens {
		switch t := &l.tokens[i]; t.letter {
		case 's':
			previous = nil
		case 'S':
			if previous != nil {
				previous.grouped, t.grouped = true, true
				t.digitsBefore = previous.digitsBefore + previous.count
			}
			previous = t
		}
	}
}

func nextToken(s string) (t token, rest string, err error) {
	c := s[0]
	switch {
	case strings.HasPrefix(s, "''"):
		return token{literal: "'"}, s[2:], nil
	case c == '\'':
		return quotedToken(s[1:])
	case c == ' ':
		rest = strings.TrimLeft(s, " ")
		return token{letter: ' ', literal: s[:len(s)-len(rest)]}, rest, nil
	case !isLetter(rune(c)):
		end := strings.IndexFunc(s+" ", func(r rune) bool { return isLetter(r) || r == '\'' || r == ' ' })
		return token{literal: s[:end]}, s[end:], nil
	case strings.IndexByte(patternLetters, c) < 0:
		return t, "", fmt.Errorf("%c is not a pattern letter: as text it needs single quotes, '%c'", c, c)
	default:
		rest = strings.TrimLeft(s, s[:1])
		return token{letter: c, count: len(s) - len(rest)}, rest, nil
	}
}

func quotedToken(s string) (t token, rest string, err error) {
	for {
		text, after, closed := strings.Cut(s, "'")
		if !closed {
			return t, "", errors.New("a quote is not closed")
		}
		t.literal += text
		if !strings.HasPrefix(after, "'") {
			return t, after, nil
		}
		t.literal, s = t.literal+"'", after[1:]
	}
}

func isLetter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func (t *token) isYear() bool {
	return t.letter == 'y' || t.letter == 'Y' || t.letter == 'x'
}

func (t *token) isNumber() bool {
	switch t.letter {
	case 'd', 'D', 'w', 'e', 'H', 'h', 'K', 'k', 'm', 's', 'S':
		return true
	default:
		return t.isYear() || t.letter == 'M' && t.count < 3
	}
}

// Append writes t in its own zone, with English names.
func (l *Layout) Append(dst []byte, t time.Time) []byte {
	for i := range l.tokens {
		dst = l.tokens[i].append(dst, t)
	}
	return dst
}

func (t *token) append(dst []byte, at time.Time) []byte {
	switch {
	case t.literal != "":
		return append(dst, t.literal...)
	case t.letter == 'S':
		digits := appendPadded(make([]byte, 0, 9), at.Nanosecond(), 9)
		return append(dst, digits[min(t.digitsBefore, 9):min(t.digitsBefore+t.count, 9)]...)
	case t.isYear() && t.count == 2:
		return appendPadded(dst, t.number(at)%100, 2)
	case t.isNumber():
		return appendPadded(dst, t.number(at), t.count)
	case t.letter == 'Z' && t.count > 2:
		return append(dst, at.Location().String()...)
	default:
		return at.AppendFormat(dst, t.goLayout())
	}
}

func (t *token) number(at time.Time) int {
	switch t.letter {
	case 'x':
		weekYear, _ := at.ISOWeek()
		return weekYear
	case 'w':
		_, week := at.ISOWeek()
		return week
	case 'e':
		return (int(at.Weekday())+6)%7 + 1
	case 'M':
		return int(at.Month())
	case 'd':
		return at.Day()
	case 'D':
		return at.YearDay()
	case 'H':
		return at.Hour()
	case 'k':
		return (at.Hour()+23)%24 + 1
	case 'K':
		return at.Hour() % 12
	case 'h':
		return (at.Hour()+11)%12 + 1
	case 'm':
		return at.Minute()
	case 's':
		return at.Second()
	default:
		return at.Year()
	}
}

// goLayout is Go's format for a name or an offset.
func (t *token) goLayout() string {
	byCount := func(layouts ...string) string { return layouts[min(t.count, len(layouts))-1] }
	switch t.letter {
	case 'M':
		return byCount("", "", "Jan", "January")
	case 'E':
		return byCount("Mon", "Mon", "Mon", "Monday")
	case 'a':
		return "PM"
	case 'z':
		return "MST"
	case 'Z':
		return byCount("-0700", "-07:00")
	default:
		return byCount("Z07", "Z0700", "Z07:00")
	}
}

var (
	quotedText = regexp.MustCompile(`'[^']*'`)
	directive  = regexp.MustCompile(`%[-_:\d]?[A-Za-z]`)
	// directiveOrWord finds what Joda writes differently.
	directiveOrWord = regexp.MustCompile(directive.String() + `|[A-Za-z]+`)
)

var jodaLetters = map[string]string{
	"Y": "yyyy", "y": "yy", "m": "MM", "b": "MMM", "h": "MMM", "B": "MMMM", "d": "dd", "e": "d", "j": "DDD", "a": "EEE", "A": "EEEE",
	"H": "HH", "k": "H", "I": "hh", "l": "h", "p": "a", "P": "a", "M": "mm", "S": "ss", "f": "SSSSSS", "L": "SSS", "N": "SSSSSSSSS",
	"z": "Z", "Z": "z", "G": "xxxx", "V": "ww", "u": "e", "F": "yyyy-MM-dd", "T": "HH:mm:ss", "R": "HH:mm", "D": "MM/dd/yy",
}

// refuseStrftime names the Joda form of a layout such as %Y-%m-%d, whose letters Joda would read as other fields.
func refuseStrftime(layout string) error {
	if !directive.MatchString(quotedText.ReplaceAllString(layout, " ")) {
		return nil
	}
	if layout == "%s" {
		return fmt.Errorf("time layout %q is strftime's; write UNIX", layout)
	}
	isKnown := true
	joda := directiveOrWord.ReplaceAllStringFunc(layout, func(part string) string {
		if !strings.HasPrefix(part, "%") {
			return "'" + part + "'"
		}
		letters, found := jodaLetters[part[len(part)-1:]]
		isKnown = isKnown && found
		return letters
	})
	if !isKnown {
		return fmt.Errorf("time layout %q is strftime's; write a Joda layout, such as yyyy-MM-dd HH:mm:ss", layout)
	}
	return fmt.Errorf("time layout %q is strftime's; write it in Joda's letters: %s", layout, joda)
}
