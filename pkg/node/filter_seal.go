package node

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/masking"
)

// UnparsedKey is the name in @metadata that [RecordUnparsed] sets.
const UnparsedKey = "unparsed"

var errParserFailed = errors.New("a parser has failed on this event, so a value may be outside its field")

// RecordUnparsed says, in [@metadata][unparsed], that a parser could not put each value into its field. A filter that masks seals such an event.
func RecordUnparsed(e *event.Event) {
	e.Metadata().Put(UnparsedKey, e.NewBool(true))
}

// isUnparsed also reads the parsers' own tags, since neither a reducer nor a pipe passes @metadata on.
func (s *Step) isUnparsed(e *event.Event) bool {
	for _, tag := range e.Root().Field("tags").Elements() {
		isItsTag := func(d *Definition) bool {
			return d.Parses && (d.FailureTag == tag.Text() || d.TimeoutTag != "" && d.TimeoutTag == tag.Text())
		}
		if tag.Text() == event.SourceFailure || slices.ContainsFunc(s.catalog, isItsTag) {
			return true
		}
	}
	return e.Metadata().Field(UnparsedKey).IsTrue()
}

// callMasking runs a masker, or a step with one inside. For want of its fields, an unparsed event may miss the branch that has the masker.
func (s *Step) callMasking(ctx context.Context, e *event.Event) error {
	if !s.isUnparsed(e) {
		return s.filter.Apply(ctx, e)
	}
	if s.traits.Masks {
		return errParserFailed
	}
	err := s.filter.Apply(ctx, e)
	if err == nil && slices.ContainsFunc(slices.Collect(e.Outputs), s.isUnparsed) {
		return errParserFailed
	}
	return err
}

// maskers returns the step, or those inside it, that mask.
func (s *Step) maskers() []*Step {
	return slices.DeleteFunc(s.all(), func(inner *Step) bool { return !inner.traits.Masks })
}

// Masks reports whether the vertex masks, and so must log nothing that comes from an event.
func (m *Mapper) Masks() bool {
	return m.step.masks
}

// Encrypts reports whether any step of the vertex does.
func (m *Mapper) Encrypts() bool {
	return m.step.has(func(t *Traits) bool { return t.Encrypts })
}

// SealKeys returns what gives the key of each masker that has one. The first seals the vertex's events.
func (m *Mapper) SealKeys() (keys []SealKey) {
	for _, step := range m.step.maskers() {
		if key := step.traits.SealKey; key != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// prepareMasking keeps events' data out of the vertex's log, and refuses a vertex that could neither seal nor drop an event.
func (m *Mapper) prepareMasking() error {
	if keys := m.SealKeys(); keys != nil {
		m.idKey = keys[0]
	}
	for _, step := range m.step.all() {
		step.logsNoData = !step.traits.Masks
		mustSeal := step.stops || step.traits.Masks && !step.drops()
		if !mustSeal || m.step.drops() || m.SealKeys() != nil {
			continue
		}
		err := fmt.Errorf("is required to seal the events that cannot be masked, unless ON_FAILURE is drop, and %w", config.ErrUnset)
		if m.step.makesLetters() {
			err = fmt.Errorf("is required to seal the dead letters, and %w", config.ErrUnset)
		}
		if m.step.traits.Masks {
			return config.Wrong("KEY", err)
		}
		return fmt.Errorf("step %s: key: %w", m.step.maskers()[0].id, err)
	}
	return nil
}

// withBlindID replaces an id, which holds a hash of the plain payload, by one against which no guess of a masked value can be tried.
func (m *Mapper) withBlindID(ctx context.Context, in *event.Message) *event.Message {
	if !m.step.masks || in.ID.IsZero() {
		return in
	}
	var key []byte
	if m.idKey != nil {
		key, _ = m.idKey(ctx) // if it fails, so does the filter
	}
	blinded := *in
	blinded.ID = event.NewID(string(in.ID.Append(slices.Clip(key))))
	return &blinded
}

// sealKey returns nil if there is none, or if the batch is abandoned.
func (m *Mapper) sealKey(ctx context.Context) []byte {
	if m.idKey == nil {
		return nil
	}
	key, err := m.idKey(ctx)
	if _, endsRun := errors.AsType[*gaveUp](err); endsRun {
		m.step.maskers()[0].halt(ctx, err)
	}
	if err != nil {
		return nil
	}
	return key
}

// seal makes e the sealed form of a message. Without a key it drops e.
func (m *Mapper) seal(ctx context.Context, e *event.Event, in *event.Message, stop *stopped) {
	key := m.sealKey(ctx)
	if key == nil {
		e.Drop()
		return
	}
	sealed := *m.withBlindID(ctx, in)
	sealed.Payload = masking.Seal(key, masking.Contents{Reason: stop.reason, Keys: in.Keys, Metadata: in.Metadata, Payload: in.Payload})
	sealed.Keys, sealed.Metadata, sealed.SourceTags = nil, nil, nil
	_ = e.Reset(&sealed) // under a depth limit of 1 it goes on as text
	e.SetError(stop.publicReason)
	for _, tag := range stop.tags {
		e.Fail(tag)
	}
}
