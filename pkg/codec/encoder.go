package codec

import (
	"errors"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Encoding is the settings that sinks embed to write events as bytes.
type Encoding struct {
	Codec  string         `default:"json" oneof:"json,line,raw" desc:"How events are written: json is one event a line; line is FORMAT, else the message field, else the event's JSON; raw is the payload's bytes with nothing between them."`
	Format event.Template `desc:"The text of a line, for the line codec."`
}

var messageField = event.Path("message")

// Check refuses options that the codec would ignore.
func (c *Encoding) Check() error {
	if c.Format.String() != "" && c.Codec != "line" {
		return config.Wrong("FORMAT", errors.New("needs CODEC=line"))
	}
	return nil
}

// Append appends an event, with its line end.
func (c *Encoding) Append(dst []byte, e *event.Event) []byte {
	switch {
	case c.Codec == "raw":
		return append(dst, e.Message().Payload...)
	case c.Format.String() != "":
		dst = append(dst, c.Format.Render(e)...)
	case c.Codec == "line" && e.Get(messageField).Kind() > event.Null:
		dst = append(dst, e.Get(messageField).Text()...)
	default:
		e.Normalize()
		dst = append(dst, e.Message().Payload...)
	}
	return append(dst, '\n')
}
