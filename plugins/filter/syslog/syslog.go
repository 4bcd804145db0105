// Package syslog is the filter that parses a syslog message.
package syslog

import (
	"context"
	"sync"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/syslog"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "syslog",
	Summary: "Parses a syslog message of RFC 3164 or RFC 5424, or a line of a file that syslog has written.",
	Parses:  true,
}, build)

type settings struct {
	Source event.Ref `default:"message" desc:"The field with the text. The message's body takes its place."`
	syslog.Settings
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	first, err := s.NewReader(s.Source, setup)
	readers := sync.Pool{New: func() any { return new(first) }}
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		reader := readers.Get().(*syslog.Reader)
		defer readers.Put(reader)
		return reader.Read(e)
	}), err
}
