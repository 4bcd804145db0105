package pipetest

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/durable"
)

// save writes the file again, with what its tests have recorded.
func (f *File) save() error {
	text, err := f.encode(f.document)
	if err != nil {
		return err
	}
	return f.write(f.withLineEnds(text))
}

// withLineEnds gives a text those that the file has.
func (f *File) withLineEnds(text []byte) []byte {
	if bytes.Contains(f.written, []byte("\r\n")) {
		return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text
}

func (f *File) write(text []byte) error {
	if _, err := os.Lstat(f.Path); errors.Is(err, fs.ErrNotExist) {
		return durable.WriteFile(f.Path, text, 0o644)
	}
	path, linkErr := filepath.EvalSymlinks(f.Path)
	info, err := os.Stat(path)
	if err := cmp.Or(linkErr, err); err != nil {
		return err
	}
	return durable.WriteFile(path, text, info.Mode().Perm())
}

// encode writes a part of the file, with what its tests have recorded.
func (f *File) encode(part *yaml.Node) ([]byte, error) {
	r := rewriter{recorded: map[*yaml.Node]*yaml.Node{}, anchors: map[string]*yaml.Node{}}
	for _, t := range f.tests {
		r.recorded[t.node] = t.recorded
	}
	var buffer bytes.Buffer
	encoder := yaml.NewEncoder(&buffer)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(r.rewrite(part)), encoder.Close())
	return buffer.Bytes(), err
}

type rewriter struct {
	recorded map[*yaml.Node]*yaml.Node
	anchors  map[string]*yaml.Node // those written so far
}

// rewrite copies a node. An anchor whose place was recorded over moves to its first alias, which so keeps its meaning.
func (r rewriter) rewrite(n *yaml.Node) *yaml.Node {
	target := config.Resolve(cmp.Or(r.recorded[n], n))
	if target.Anchor != "" && r.anchors[target.Anchor] == target {
		return &yaml.Node{Kind: yaml.AliasNode, Value: target.Anchor, HeadComment: n.HeadComment, LineComment: n.LineComment, FootComment: n.FootComment}
	}
	r.anchors[target.Anchor] = target
	written := *target
	written.Content = nil
	for _, child := range target.Content {
		written.Content = append(written.Content, r.rewrite(child))
	}
	// The encoder garbles a folded block, and one that starts with a blank.
	if text := target.Value; text != strings.TrimLeft(text, " \t\n\u2028\u2029") {
		written.Style = yaml.DoubleQuotedStyle
	} else if target.Style == yaml.FoldedStyle {
		written.Style = yaml.LiteralStyle
	}
	return &written
}
