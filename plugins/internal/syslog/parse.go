// Package syslog reads the messages of RFC 3164 and RFC 5424, as real senders write them, for the source and the filter.
package syslog

import (
	"strconv"
	"strings"
)

// message holds parts of the text. Those that it lacks are empty.
type message struct {
	priority  int // -1 without one
	isRFC5424 bool
	timestamp timestamp
	host      string
	program   string
	pid       string
	id        string
	elements  []element
	body      string
}

// element is one of RFC 5424's structured data.
type element struct {
	id         string
	parameters [][2]string
}

// parse reports false for a text with neither a priority nor a time, which nothing marks as syslog.
func (m *message) parse(text string) (isSyslog bool) {
	if text != "" && text[len(text)-1] <= '\r' { // TrimRight is slow to start
		text = strings.TrimRight(text, "\r\n\x00")
	}
	m.priority, text = cutPriority(text)
	if rest, found := strings.CutPrefix(text, "1 "); found && m.priority >= 0 && m.readRFC5424(rest) {
		return true
	}
	m.readRFC3164(text)
	return m.priority >= 0 || m.timestamp.text != ""
}

const maxPriority = 191

func cutPriority(text string) (priority int, rest string) {
	inner, opened := strings.CutPrefix(text, "<")
	count := countDigits(inner)
	if !opened || count == 0 || count > 3 || !strings.HasPrefix(inner[count:], ">") {
		return -1, text
	}
	priority, _ = strconv.Atoi(inner[:count]) // they are digits
	if priority > maxPriority {
		return -1, text
	}
	return priority, inner[count+1:]
}

func countDigits(text string) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

func skipSpaces(text string) string {
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// cutWord returns the next word, and what follows the one space after it.
func cutWord(text string) (word, rest string) {
	text = skipSpaces(text)
	if end := strings.IndexByte(text, ' '); end >= 0 {
		return text[:end], text[end+1:]
	}
	return text, ""
}

func (m *message) readRFC5424(text string) bool {
	stamp, rest := cutWord(text)
	if stamp != "-" && !looksISO(stamp) {
		return false
	}
	if stamp != "-" {
		m.timestamp = timestamp{text: stamp, isISO: true}
	}
	for _, field := range [...]*string{&m.host, &m.program, &m.pid, &m.id} {
		*field, rest = cutWord(rest)
		if *field == "-" {
			*field = ""
		}
	}
	// Some senders leave the structured data out, and then the message may start with a bracket.
	if rest == "-" || strings.HasPrefix(rest, "- ") {
		rest = rest[1:]
	} else {
		m.elements, rest = cutElements(rest)
	}
	m.isRFC5424, m.body = true, strings.TrimPrefix(strings.TrimPrefix(rest, " "), "\ufeff")
	return true
}

// cutElements takes all of the structured data, or none of it if it is malformed, or could be a word such as [INFO].
func cutElements(text string) (elements []element, rest string) {
	for rest = text; strings.HasPrefix(rest, "["); rest = rest[1:] {
		var e element
		e.id, rest = cutName(rest[1:])
		for strings.HasPrefix(rest, " ") {
			var name, value string
			var isQuoted bool
			name, rest = cutName(rest[1:])
			value, rest, isQuoted = cutValue(rest)
			if name == "" || !isQuoted {
				return nil, text
			}
			e.parameters = append(e.parameters, [2]string{name, value})
		}
		if e.id == "" || !strings.HasPrefix(rest, "]") {
			return nil, text
		}
		elements = append(elements, e)
	}
	if len(elements) == 1 && elements[0].parameters == nil && !strings.Contains(elements[0].id, "@") {
		return nil, text
	}
	return elements, rest
}

func cutName(text string) (name, rest string) {
	end := max(strings.IndexAny(text, `= ]"`), 0)
	return text[:end], text[end:]
}

var valueEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\]`, `]`)

func cutValue(text string) (value, rest string, isQuoted bool) {
	text, opened := strings.CutPrefix(text, `="`)
	for i := 0; opened && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return valueEscapes.Replace(text[:i]), text[i+1:], true
		}
	}
	return "", "", false
}

// readRFC3164 takes a header only where a time starts it. Without one, all is the message, as the RFC says.
func (m *message) readRFC3164(text string) {
	m.timestamp, m.body = cutTimestamp(skipCiscoPrefix(skipSpaces(text)))
	if m.timestamp.text == "" {
		m.body = text
		return
	}
	if rest, isCisco := strings.CutPrefix(m.body, ":"); isCisco {
		m.body = skipSpaces(rest)
		return
	}
	word, rest := cutWord(m.body)
	if !strings.HasSuffix(word, ":") && !strings.Contains(word, "[") { // or the host is left out
		m.host = word
		m.body = strings.TrimPrefix(rest, ": ")
		word, rest = cutWord(m.body)
	}
	m.body = skipSpaces(m.body)
	tag, isTag := strings.CutSuffix(word, ":")
	program, pid, hasPID := strings.Cut(tag, "[")
	pid, isClosed := strings.CutSuffix(pid, "]")
	// rsyslog leaves the colon out when it relays a message of RFC 5424.
	if (isTag || hasPID) && program != "" && hasPID == isClosed {
		m.program, m.pid, m.body = program, pid, rest
	}
}

// skipCiscoPrefix passes over a message's number, and the mark of a clock that is not synchronized.
func skipCiscoPrefix(text string) string {
	if count := countDigits(text); count > 0 && strings.HasPrefix(text[count:], ": ") {
		return strings.TrimLeft(text[count+1:], " *.")
	}
	return text
}
