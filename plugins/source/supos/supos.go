// Package supos is the source that reads the values of an instance in supOS.
package supos

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/supos"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "supos",
	Summary:  "Reads the current values or the history of an instance's attributes in supOS.",
	OwnTimes: true,
	Codec:    "json",
}, build)

type settings struct {
	supos.Settings
	Instance   string              `required:"true" desc:"The instance, as namespace.template.instance."`
	Attributes config.List[string] `required:"true" desc:"Its attributes, each as namespace.attribute."`
	Values     string              `default:"history" oneof:"history,current" desc:"With current, each poll gives only the latest values, and so misses those between two polls."`
	Interval   poll.Schedule       `default:"10s" desc:"When to poll."`
	Start      timefmt.Moment      `desc:"The time of the history's first values. The default is when the source first started."`
	End        timefmt.Moment      `desc:"Only the history before this time is read. With it, the default MODE is batch."`
	Overlap    time.Duration       `default:"1m" unit:"s" desc:"How far each poll goes back, for values that are stored late."`
	Window     time.Duration       `default:"1h" unit:"s" desc:"The longest time that one query of the history covers."`
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	client, err := s.NewClient(setup)
	_, wrongInstance := supos.SplitInstance(s.Instance)
	errs := config.Checks{err, config.Wrong("INSTANCE", wrongInstance)}
	for _, attribute := range s.Attributes {
		errs.WrongIf(strings.Count(attribute, ".") != 1 || strings.Contains(attribute, `"`), "ATTRIBUTES", "%q is not namespace.attribute", attribute)
	}
	api := &instance{client: client, name: s.Instance, attributes: s.Attributes}
	plan := poll.Plan{
		Origin:   fmt.Sprintf("the %s values of %s %v", s.Values, s.Instance, s.Attributes),
		Schedule: s.Interval, Open: api.history,
		Fields: poll.Fields{Time: event.Path("time"), ParseTime: timefmt.ISO8601},
		Times:  &poll.Times{Start: s.Start, End: s.End, Overlap: s.Overlap, Window: s.Window, Precision: time.Second},
	}
	if s.Values == "current" {
		errs = append(errs, poll.Unused(setup, "for current values", "START", "END", "OVERLAP", "WINDOW"))
		plan.Open, plan.Times = api.current, nil
		plan.Fields.Keys = []event.Ref{event.Path("attribute"), event.Path("time"), event.Path("value")}
	}
	source, err := poll.New(plan, setup)
	return source, errors.Join(append(errs, err)...)
}
