package opensearch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
)

// operation is an event's lines in a _bulk request: the action with its parameters, and for all but a delete the body.
type operation struct {
	bulk.Item
	start  int // in the sink's lines
	action string
	target target
	// isRepeatable says that it may be done again, with those after it, to the same end.
	isRepeatable bool
}

// target is a document. Its id is empty unless DOCUMENT_ID gave it.
type target struct {
	index, id string
}

const maxIDBytes = 512

func (s *sink) operationOf(e *event.Event) (*operation, error) {
	if !e.IsUTF8() {
		e.Fail(event.CharsetFailure)
	}
	if s.readsFields {
		e.Stamp() // at once, since a template may name @timestamp and an update holds it
	}
	s.operations = append(s.operations, operation{})
	o := &s.operations[len(s.operations)-1]
	o.start = len(s.lines)
	var err error
	if o.action, err = s.actionOf(e); err != nil {
		return nil, fmt.Errorf("ACTION: %w", err)
	}
	if o.target.index, err = s.indexOf(e); err != nil {
		return nil, fmt.Errorf("INDEX: %w", err)
	}
	if o.target.id, err = s.documentIDOf(e, o.action); err != nil {
		return nil, fmt.Errorf("DOCUMENT_ID: %w", err)
	}
	o.isRepeatable = o.action != "create" && (o.action != "update" || s.Script == "" && s.Upsert.String() == "")
	lines, err := s.appendAction(s.lines, e, o)
	if err != nil {
		return nil, err
	}
	switch o.action {
	case "delete":
	case "update":
		update, err := s.updateOf(e)
		if err != nil {
			return nil, fmt.Errorf("UPSERT: %w", err)
		}
		lines = append(update.AppendJSON(lines), '\n')
	default:
		lines = append(e.AppendStamped(lines), '\n')
	}
	s.lines, o.Size = lines, len(lines)-o.start
	return o, nil
}

func (s *sink) actionOf(e *event.Event) (string, error) {
	action, err := s.Action.Resolve(e, nil)
	if err == nil && !slices.Contains(actions, action) {
		err = fmt.Errorf("%.100q is not index, create, update or delete", action)
	}
	return action, err
}

// asItIs makes an empty field count as no value.
func asItIs(text string) string { return text }

func (s *sink) documentIDOf(e *event.Event, action string) (string, error) {
	id, err := s.DocumentID.Resolve(e, asItIs)
	switch {
	case err != nil:
		return "", err
	case id == "" && (action == "update" || action == "delete"):
		return "", fmt.Errorf("the action %s needs one", action)
	case len(id) > maxIDBytes:
		return "", fmt.Errorf("it has %d bytes, and the server takes %d", len(id), maxIDBytes)
	default:
		return id, nil
	}
}

// opening is an action's line up to the id. Most events have the same as the one before.
type opening struct {
	action, index string
	text          []byte
}

func (s *sink) appendAction(dst []byte, e *event.Event, o *operation) ([]byte, error) {
	last := &s.lastOpening
	if s.readsFields || o.action != last.action || o.target.index != last.index {
		text, err := s.appendOpening(last.text[:0], e, o)
		if err != nil {
			*last = opening{} // its text is written over
			return nil, err
		}
		last.action, last.index, last.text = o.action, o.target.index, text
	}
	dst = append(dst, last.text...)
	if o.target.id != "" {
		dst = appendParameter(dst, "_id", o.target.id)
	} else if s.UseEventID && !e.ID().IsZero() {
		dst = append(e.ID().AppendHex(append(dst, `,"_id":"`...)), '"')
	}
	return append(dst, "}}\n"...), nil
}

func (s *sink) appendOpening(dst []byte, e *event.Event, o *operation) ([]byte, error) {
	dst = append(append(append(dst, `{"`...), o.action...), `":{"_index":`...)
	dst = event.AppendQuoted(dst, o.target.index)
	routing, err := s.Routing.Resolve(e, nil)
	if err != nil {
		return nil, fmt.Errorf("ROUTING: %w", err)
	}
	dst = appendParameter(dst, "routing", routing)
	if o.action == "index" || o.action == "create" {
		pipeline, err := s.Pipeline.Resolve(e, nil)
		if err != nil {
			return nil, fmt.Errorf("PIPELINE: %w", err)
		}
		dst = appendParameter(dst, "pipeline", pipeline)
	}
	if o.action == "update" {
		dst = strconv.AppendInt(append(dst, `,"retry_on_conflict":`...), int64(s.RetryOnConflict), 10)
	}
	if s.isVersioned(o) {
		if dst, err = s.appendVersion(dst, e); err != nil {
			return nil, fmt.Errorf("VERSION: %w", err)
		}
	}
	return dst, nil
}

func appendParameter(dst []byte, name, value string) []byte {
	if value == "" {
		return dst
	}
	return event.AppendQuoted(append(append(append(dst, `,"`...), name...), `":`...), value)
}

func (s *sink) isVersioned(o *operation) bool {
	return s.VersionType != "" && (o.action == "index" || o.action == "delete")
}

func (s *sink) appendVersion(dst []byte, e *event.Event) ([]byte, error) {
	text, err := s.Version.Resolve(e, nil)
	if err != nil {
		return nil, err
	}
	version, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return nil, fmt.Errorf("%.100q is not a whole number from 0 up", text)
	}
	versionType := "external" // which external_gt is an old name of
	if s.VersionType == "external_gte" {
		versionType = s.VersionType
	}
	return appendParameter(strconv.AppendUint(append(dst, `,"version":`...), version, 10), "version_type", versionType), nil
}

// updateOf returns the body of an update.
func (s *sink) updateOf(e *event.Event) (*event.Value, error) {
	update := e.NewObject()
	if s.Script == "" {
		update.Put("doc", e.Root())
	} else {
		update.Put("script", s.scriptOf(e))
	}
	switch {
	case s.ScriptedUpsert:
		update.Put("scripted_upsert", e.NewBool(true))
		update.Put("upsert", e.NewObject())
	case s.DocAsUpsert && s.Script == "":
		update.Put("doc_as_upsert", e.NewBool(true))
	case s.DocAsUpsert:
		update.Put("upsert", e.Root())
	case s.Upsert.String() != "":
		upsert, err := s.upsertOf(e)
		if err != nil {
			return nil, err
		}
		update.Put("upsert", upsert)
	}
	return update, nil
}

func (s *sink) scriptOf(e *event.Event) *event.Value {
	script, params := e.NewObject(), e.NewObject()
	if s.ScriptType == "indexed" {
		script.Put("id", e.NewString(s.Script))
	} else {
		script.Put("source", e.NewString(s.Script))
		script.Put("lang", e.NewString(s.ScriptLang))
	}
	params.Put(s.ScriptVarName, e.Root())
	script.Put("params", params)
	return script
}

// upsertOf escapes each field's text, so that it cannot end the string that it stands in.
func (s *sink) upsertOf(e *event.Event) (*event.Value, error) {
	if _, err := s.Upsert.Resolve(e, nil); err != nil {
		return nil, err
	}
	upsert, err := e.Parse(s.Upsert.RenderEscaped(e, func(text string) string {
		quoted := event.AppendQuoted(nil, text)
		return string(quoted[1 : len(quoted)-1])
	}))
	if err == nil && upsert.Kind() != event.Object {
		err = errors.New("it is not a JSON object")
	}
	return upsert, err
}
