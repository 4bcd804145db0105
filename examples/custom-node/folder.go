package main

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"

	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/node"
)

var folder = node.DefineSink(node.Info{Name: "folder", Summary: "Writes each batch to a new file."},
	func(s folderSink, _ *node.Setup) (node.Sink, error) { return s, nil })

type folderSink struct {
	Dir string `required:"true" desc:"Where the files go."`
}

func (s folderSink) Write(_ context.Context, batch *node.Delivery) error {
	var lines []byte
	for i, e := range batch.Parsed {
		if !e.IsObject() {
			batch.Reject(i, errors.New("it is not a JSON object"))
			continue
		}
		lines = append(e.Root().AppendJSON(lines), '\n')
	}
	return durable.WriteFile(filepath.Join(s.Dir, rand.Text()+".jsonl"), lines, 0o600)
}
