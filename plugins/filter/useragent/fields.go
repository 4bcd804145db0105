package useragent

import (
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// client is what the rules make of a header.
type client struct {
	header              string
	browser, os, device product
}

// product is a name and the four parts of a version, any of which may be empty.
type product [5]string

const (
	family = iota
	major
	minor
	patch
	patchMinor
)

// version joins the parts up to the first that is missing. A word is followed by a space, as in XP SP2.
func (p *product) version() string {
	version := p[major]
	for i := minor; i <= patchMinor && p[i-1] != "" && p[i] != ""; i++ {
		if i == minor && !isInteger(p[major]) {
			version += " " + p[i]
		} else {
			version += "." + p[i]
		}
	}
	return version
}

func isInteger(text string) bool {
	n, err := strconv.Atoi(text)
	return err == nil && strconv.Itoa(n) == text
}

// browserVersion adds a fourth number that the header has and the rule has not captured, as Logstash does.
func (c *client) browserVersion() string {
	version := strings.Replace(c.browser.version(), " ", ".", 1)
	if c.browser[patch] == "" || c.browser[patchMinor] != "" {
		return version
	}
	_, after, _ := strings.Cut(c.header, version)
	word, _, hasEnd := strings.Cut(after, " ")
	if hasEnd && strings.HasPrefix(word, ".") && isInteger(word[1:]) {
		return version + word
	}
	return version
}

func (c *client) osFull() string {
	return strings.TrimSuffix(c.os[family]+" "+c.os.version(), " ")
}

type legacyNames [13]string

func newLegacyNames(prefix string) legacyNames {
	names := legacyNames{"name", "version", "major", "minor", "patch", "os", "os_name", "os_full", "os_version", "os_major", "os_minor", "os_patch", "device"}
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}

func (c *client) legacyFields(arena *event.Arena, names *legacyNames) *event.Value {
	return texts(arena, names[:],
		c.browser[family], c.browserVersion(), c.browser[major], c.browser[minor], c.browser[patch],
		c.os[family], c.os[family], c.osFull(), c.os.version(), c.os[major], c.os[minor], c.os[patch], c.device[family])
}

func (c *client) ecsFields(arena *event.Arena) result {
	fields := texts(arena, []string{"name", "version"}, c.browser[family], c.browserVersion())
	fields.Put("os", texts(arena, []string{"name", "full", "version"}, c.os[family], c.osFull(), c.os.version()))
	fields.Put("device", texts(arena, []string{"name"}, c.device[family]))

	versions, parts := arena.NewObject(), []string{"major", "minor", "patch"}
	if browser := texts(arena, parts, c.browser[major:]...); browser.Len() > 0 {
		versions.Put("version", browser)
	}
	if os := texts(arena, parts, c.os[major:]...); os.Len() > 0 {
		versions.Put("os", under(arena, "version", os))
	}
	if versions.Len() == 0 {
		return result{fields: fields}
	}
	return result{fields, under(arena, "filter", under(arena, "user_agent", versions))}
}

// texts returns an object of the values that are not empty.
func texts(arena *event.Arena, names []string, values ...string) *event.Value {
	object := arena.NewObject()
	for i, name := range names {
		if values[i] != "" {
			object.Put(name, arena.NewString(values[i]))
		}
	}
	return object
}

func under(arena *event.Arena, name string, v *event.Value) *event.Value {
	object := arena.NewObject()
	object.Put(name, v)
	return object
}
