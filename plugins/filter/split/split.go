// Package split is the filter that makes an event of each piece of a field.
package split

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "split",
	Summary:    "Makes an event of each element of an array, or of each piece of a string.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
	FailureTag: "_split_type_failure",
}, build)

type settings struct {
	Field      event.Ref `default:"message" desc:"The array or string to split."`
	Target     event.Ref `desc:"Where each piece goes. Without it, an object's fields go into the event, and any other piece replaces the field."`
	Terminator string    `default:"\\n" desc:"What separates a string's pieces. \\n, \\r and \\t are read as in JSON."`
	DropEmpty  bool      `desc:"Whether an event is dropped if its field has no piece."`
	SkipWhole  bool      `desc:"Whether an event passes unchanged if its string does not contain the terminator."`
}

type filter struct {
	settings
	maxBytes  int
	discarded []event.Ref // the field or its parents, where REMOVE_FIELD names them
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	s.Terminator = config.Unescape(s.Terminator)
	f := &filter{settings: s, maxBytes: setup.MaxRecordBytes}
	setup.Traits.Discards = f.discards
	return f, nil
}

func (f *filter) discards(field event.Ref) bool {
	holdsWhole := field.Contains(f.Field)
	if holdsWhole {
		f.discarded = append(f.discarded, field)
	}
	return holdsWhole
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	whole := e.Stored(f.Field)
	if f.SkipWhole && whole.Kind() == event.String && whole.Text() != "" && !strings.Contains(whole.Text(), f.Terminator) {
		return node.ErrSkip
	}
	pieces, err := f.pieces(e, whole)
	switch {
	case err != nil:
		return err
	case len(pieces) == 0 && f.DropEmpty:
		e.Drop()
		return nil
	case len(pieces) == 0:
		return node.ErrSkip
	}
	if !slices.ContainsFunc(pieces, f.keepsWhole) {
		// Copying it into each output, only to replace it there, would take quadratic time.
		if err := e.Set(f.Field, e.NewNull()); err != nil {
			return err
		}
		defer func() { _ = e.Set(f.Field, whole) }() // it has just been set
	}
	if len(pieces) > 1 && (len(pieces)-1)*(len(e.Root().Text())+len(e.Metadata().Text())) > f.maxBytes {
		return fmt.Errorf("%d copies of the event are over the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES); if they need not hold %s, name it in REMOVE_FIELD", len(pieces), f.maxBytes, f.Field)
	}
	// Copies share their scalars, so twice as many fit.
	if copied := (len(pieces) - 1) * (countValues(e.Root()) + countValues(e.Metadata())); e.Limits().Exceeded(copied / 2) {
		return fmt.Errorf("%d copies of the event have %w; if they need not hold %s, name it in REMOVE_FIELD", len(pieces), e.Limits().TooManyValues(), f.Field)
	}
	for _, piece := range pieces {
		if err := f.emit(e, e.Clone(piece)); err != nil {
			return err
		}
	}
	return nil
}

func countValues(v *event.Value) int {
	count := v.Len()
	for _, member := range v.Members() {
		count += countValues(member)
	}
	return count
}

func (f *filter) pieces(e *event.Event, whole *event.Value) (pieces []*event.Value, err error) {
	add := func(piece *event.Value) (fits bool) {
		if piece.Kind() != event.Null && (piece.Kind() != event.String || piece.Text() != "") {
			pieces = append(pieces, piece)
		}
		return len(pieces) <= e.Limits().Outputs
	}
	switch whole.Kind() {
	case event.Array:
		for _, element := range whole.Elements() {
			if !add(element) {
				return nil, e.Limits().TooManyOutputs()
			}
		}
	case event.String:
		for text := range strings.SplitSeq(whole.Text(), f.Terminator) {
			if f.Terminator == "\n" {
				text = strings.TrimSuffix(text, "\r")
			}
			if text != "" && !add(e.NewString(text)) {
				return nil, e.Limits().TooManyOutputs()
			}
		}
	default:
		return nil, fmt.Errorf("%s is %s, not an array or a string", f.Field, whole.Kind())
	}
	return pieces, nil
}

func (f *filter) merges(piece *event.Value) bool {
	return f.Target.IsZero() && piece.Kind() == event.Object
}

func (f *filter) replaces(piece *event.Value) bool {
	return !f.merges(piece) && (f.Target.IsZero() || f.Target.Equal(f.Field))
}

func (f *filter) keepsWhole(piece *event.Value) bool {
	return len(f.discarded) == 0 && !f.replaces(piece)
}

func (f *filter) emit(e *event.Event, piece *event.Value) error {
	out, err := e.Derive(nil)
	if err != nil {
		return err
	}
	for _, field := range f.discarded { // before the piece comes, since it may have the same name
		if !f.replaces(piece) || !field.Equal(f.Field) {
			out.Remove(field)
		}
	}
	switch {
	case f.merges(piece):
		for key, value := range piece.Fields() {
			out.Root().Put(key, value)
		}
		return nil
	case f.Target.IsZero():
		return out.Set(f.Field, piece)
	default:
		return out.Set(f.Target, piece)
	}
}

func fromLogstash(d *logstash.Draft) {
	d.Default("target", cmp.Or(d.Text("field"), "message"))
	d.Default("drop_empty", "true")
	d.Default("skip_whole", "true")
}
