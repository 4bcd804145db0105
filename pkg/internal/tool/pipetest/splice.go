package pipetest

import (
	"bytes"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// spliceTest puts a test's lines after a file's last test, and keeps every other byte. The root is that of the text.
// For a list in brackets, the result is wrong: check it with [meanTheSame].
func spliceTest(text []byte, root *yaml.Node, test, lineEnd []byte) []byte {
	lines := slices.Collect(bytes.Lines(text))
	if last := len(lines) - 1; last >= 0 && !bytes.HasSuffix(lines[last], []byte("\n")) {
		lines[last] = slices.Concat(lines[last], lineEnd)
	}
	key := 0
	for key < len(root.Content) && root.Content[key].Value != "tests" {
		key += 2
	}
	end, indent, before := len(lines), 2, slices.Concat([]byte("tests:"), lineEnd)
	if key < len(root.Content) {
		if key+2 < len(root.Content) {
			end = min(end, root.Content[key+2].Line-1)
		}
		for end > 0 && (isBlank(lines[end-1]) || lines[end-1][0] == '#') { // those belong to what follows
			end--
		}
		before = nil
		if list := root.Content[key+1]; len(list.Content) > 0 {
			indent = list.Column - 1
			if slices.ContainsFunc(lines[min(list.Line, end):end], isBlank) {
				before = lineEnd
			}
		}
	}
	added := [][]byte{before}
	for line := range bytes.Lines(test) {
		added = append(added, bytes.Repeat([]byte(" "), indent), line)
	}
	return bytes.Join(slices.Insert(lines, end, added...), nil)
}

func isBlank(line []byte) bool {
	return len(bytes.TrimSpace(line)) == 0
}

// meanTheSame reports whether two texts are YAML with the same values.
func meanTheSame(a, b []byte) bool {
	var valueA, valueB any
	return yaml.Unmarshal(a, &valueA) == nil && yaml.Unmarshal(b, &valueB) == nil && reflect.DeepEqual(valueA, valueB)
}
