package database

import (
	"database/sql/driver"
	"regexp"
	"strings"
	"sync"
	"time"
)

// dialect is how one kind of database differs from the others.
type dialect struct {
	product   string
	connector func(*Database) (driver.Connector, error)
	diagnose  func(error) (cause fault, detail string)
	classify  func(error) (class error)

	// opaque matches the quoted text or the comment at the start of a text.
	opaque        func() *regexp.Regexp
	nestsComments bool
	placeholder   func(number int) string
	quotes        string // the two around a name
	limit         string // a format that follows ORDER BY
	limitWords    []string

	// kinds is by the driver's name for a type. A type that is not among them is [Text].
	kinds map[string]Kind
	// bindTime makes a parameter of a clock reading.
	bindTime func(clock time.Time, column Kind) driver.Value
}

func (d *dialect) quote(name string) string {
	closing := d.quotes[1:]
	return d.quotes[:1] + strings.ReplaceAll(name, closing, closing+closing) + closing
}

// A doubled quote reads as two quoted texts, which comes to the same.
const standardOpaque = `'[^']*'|"[^"]*"|--[^\n]*`

func lazyOpaque(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:` + pattern + `)`) })
}

func questionMark(int) string { return "?" }

func bindAsText(clock time.Time, _ Kind) driver.Value {
	return clock.Format("2006-01-02 15:04:05.999999")
}

func kindsOf(names map[Kind]string) map[string]Kind {
	kinds := map[string]Kind{}
	for kind, list := range names {
		for name := range strings.FieldsSeq(list) {
			kinds[name] = kind
		}
	}
	return kinds
}
