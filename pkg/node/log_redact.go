package node

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"

	"github.com/numastash/numastash/pkg/config"
)

// redactingHandler keeps a container's secrets out of its log.
type redactingHandler struct {
	slog.Handler
	variables *config.Variables
	noData    *bool // where it is true, no attribute that could quote an event is logged
}

// withDataSwitch returns a node's log, with a switch that is set once all steps of the vertex are known.
func withDataSwitch(log *slog.Logger, noData *bool) *slog.Logger {
	handler := log.Handler().(redactingHandler)
	handler.noData = noData
	return slog.New(handler)
}

// withoutData returns as much of a logged value as cannot come from an event.
func withoutData(value any) string {
	err, _ := value.(error)
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Error()
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return file.Error()
	}
	return "(not shown, since this vertex masks)"
}

func (h redactingHandler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, h.variables.Redact(record.Message), record.PC)
	for attribute := range record.Attrs {
		if kind := attribute.Value.Kind(); h.noData != nil && *h.noData && kind != slog.KindInt64 && kind != slog.KindDuration {
			attribute.Value = slog.StringValue(withoutData(attribute.Value.Any()))
		}
		clean.AddAttrs(h.redact(attribute))
	}
	return h.Handler.Handle(ctx, clean)
}

func (h redactingHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	clean := make([]slog.Attr, len(attributes))
	for i, attribute := range attributes {
		clean[i] = h.redact(attribute)
	}
	return redactingHandler{h.Handler.WithAttrs(clean), h.variables, h.noData}
}

func (h redactingHandler) WithGroup(name string) slog.Handler {
	return redactingHandler{h.Handler.WithGroup(name), h.variables, h.noData}
}

func (h redactingHandler) redact(attribute slog.Attr) slog.Attr {
	text := attribute.Value.Resolve().String()
	if clean := h.variables.Redact(text); clean != text {
		return slog.String(attribute.Key, clean)
	}
	return attribute
}
