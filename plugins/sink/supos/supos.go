// Package supos is the sink that sets the values of instances in supOS.
package supos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/supos"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:    "supos",
	Summary: "Sets the current values of an instance's attributes in supOS.",
}, build)

type settings struct {
	supos.Settings
	Instance   event.Template                `required:"true" desc:"The instance, as namespace.template.instance. A field may fill any one of those names."`
	Attributes config.Map[string, event.Ref] `required:"true" desc:"Each attribute's name, and the field with its value."`
}

type sink struct {
	settings
	client *supos.Client
	sender bulk.Sender[*update]
}

type update struct {
	bulk.Item
	instance []string
	values   []byte
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, err := s.NewClient(setup)
	if s.Instance.IsConstant() {
		_, wrong := supos.SplitInstance(s.Instance.String())
		err = errors.Join(err, config.Wrong("INSTANCE", wrong))
	}
	return &sink{s, client, bulk.Sender[*update]{MaxItems: 1}}, err
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	updates := bulk.Collect(batch, batch.Parsed, s.updateOf)
	_ = s.sender.Send(ctx, updates, func(one []*update) error { return s.set(ctx, one[0]) }) // each has its result
	bulk.Report(batch, updates)
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	u, err := s.updateOf(e)
	if err != nil {
		return nil, err
	}
	return node.Preview{"instance": strings.Join(u.instance, "."), node.Text: string(u.values)}, nil
}

func (s *sink) updateOf(e *event.Event) (*update, error) {
	name, err := s.Instance.Resolve(e, func(text string) string {
		if strings.ContainsAny(text, `./\`) { // it would name something else
			return ""
		}
		return text
	})
	if err != nil {
		return nil, fmt.Errorf("INSTANCE: %w, or one with a dot or a slash", err)
	}
	instance, err := supos.SplitInstance(name)
	values := e.NewObject()
	for _, attribute := range s.Attributes {
		if value := e.Get(attribute.Value); value.Kind() > event.Null {
			values.Put(attribute.Key, value)
		}
	}
	if values.Len() == 0 {
		return nil, errors.New("ATTRIBUTES: the event has none of these fields")
	}
	return &update{instance: instance, values: values.AppendJSON(nil)}, err
}

func (s *sink) set(ctx context.Context, u *update) error {
	var reply struct{ Result struct{ Success bool } }
	path := []string{"template", u.instance[0], u.instance[1], "instance", u.instance[2], "service", "system", "setPropertyValues"}
	err := s.client.Post(ctx, path, u.values, &reply)
	refusal, isRefusal := errors.AsType[*httpclient.StatusError](err)
	switch {
	case isRefusal && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusNotFound && !s.Instance.IsConstant()):
		return bulk.Refused(err)
	case err == nil && !reply.Result.Success:
		return bulk.Refused(errors.New("supOS answers that it has not set the values"))
	default:
		return err
	}
}
