package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

var spool = node.DefineSource(node.Info{Name: "spool", Summary: "Reads the files 0, 1, 2 and so on of a folder.", Codec: "line"},
	func(s spoolSettings, _ *node.Setup) (node.Source, error) { return &spoolSource{dir: s.Dir}, nil })

type spoolSettings struct {
	Dir string `required:"true" desc:"The folder. Each file must appear there whole."`
}

type spoolSource struct {
	dir  string
	done int // how many files are acknowledged
}

func (s *spoolSource) Origin() string                      { return s.dir }
func (s *spoolSource) Position() (json.RawMessage, error)  { return json.Marshal(s.done) }
func (s *spoolSource) Restore(saved json.RawMessage) error { return json.Unmarshal(saved, &s.done) }

func (s *spoolSource) Read(ctx context.Context, out *node.Output) error {
	for number := s.done; ; number++ {
		if !out.Shard().Owns(strconv.Itoa(number)) {
			continue
		}
		name := filepath.Join(s.dir, strconv.Itoa(number))
		data, err := os.ReadFile(name)
		for errors.Is(err, fs.ErrNotExist) && out.Streams() && retry.Sleep(ctx, 100*time.Millisecond) == nil {
			data, err = os.ReadFile(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		input := node.Input{Name: name, Version: name, Stream: codec.Stream{Reader: bytes.NewReader(data)}}
		if _, err := out.Decode(ctx, input); err != nil {
			return err
		}
		done := number + 1
		if err := out.AfterAck(func() { s.done = done }); err != nil {
			return err
		}
	}
}
