package node

import (
	"context"
	"log/slog"

	"github.com/numastash/numastash/pkg/config"
)

// redactingHandler keeps a container's secrets out of its log.
type redactingHandler struct {
	slog.Handler
	variables *config.Variables
}

func (h redactingHandler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, h.variables.Redact(record.Message), record.PC)
	for attribute := range record.Attrs {
		clean.AddAttrs(h.redact(attribute))
	}
	return h.Handler.Handle(ctx, clean)
}

func (h redactingHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	clean := make([]slog.Attr, len(attributes))
	for i, attribute := range attributes {
		clean[i] = h.redact(attribute)
	}
	return redactingHandler{h.Handler.WithAttrs(clean), h.variables}
}

func (h redactingHandler) WithGroup(name string) slog.Handler {
	return redactingHandler{h.Handler.WithGroup(name), h.variables}
}

func (h redactingHandler) redact(attribute slog.Attr) slog.Attr {
	text := attribute.Value.Resolve().String()
	if clean := h.variables.Redact(text); clean != text {
		return slog.String(attribute.Key, clean)
	}
	return attribute
}
