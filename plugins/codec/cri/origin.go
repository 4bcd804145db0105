package cri

import (
	"path/filepath"
	"regexp"
	"sync"
)

// Where runtimes keep a container's log, with the JSON that its path gives. No name holds a character that JSON would escape.
var layouts = sync.OnceValue(func() map[*regexp.Regexp]string {
	const name, id, rotated = `([a-z0-9.-]+)`, `([0-9a-f]{64})`, `\.log[^/]*$`
	return map[*regexp.Regexp]string{
		regexp.MustCompile(`(?:^|/)` + name + `_` + name + `_([0-9a-f-]+)/` + name + `/\d+` + rotated): `,"kubernetes":{"namespace":"$1","pod":{"name":"$2","uid":"$3"},"container":{"name":"$4"}}`,
		regexp.MustCompile(`(?:^|/)` + name + `_` + name + `_` + name + `-` + id + rotated):            `,"kubernetes":{"namespace":"$2","pod":{"name":"$1"},"container":{"name":"$3"}},"container":{"id":"$4"}`,
		regexp.MustCompile(`(?:^|/)` + id + `-json` + rotated):                                         `,"container":{"id":"$1"}`,
	}
})

// originOf returns the fields that a log's path gives, each after a comma.
func originOf(path string) []byte {
	path = filepath.ToSlash(path)
	for layout, fields := range layouts() {
		if match := layout.FindStringSubmatchIndex(path); match != nil {
			return layout.ExpandString(nil, fields, path, match)
		}
	}
	return nil
}
