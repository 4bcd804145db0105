// Package dissect is the filter that cuts a text at fixed delimiters.
package dissect

import (
	"context"
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "dissect",
	Summary: "Cuts a text into fields at fixed delimiters.",
	Parses:  true,
}, build)

type settings struct {
	Mapping         config.Map[event.Ref, pattern]  `desc:"Each field to read, with its pattern. A later one may read what an earlier one has set."`
	ConvertDatatype config.Map[event.Ref, datatype] `desc:"Fields to convert afterwards, each to int or float."`
	convert.Missing
}

type datatype struct {
	name string
	to   convert.Type
}

var conversions = map[string]convert.Func{"int": convert.Integer, "float": convert.Float}

func (d *datatype) UnmarshalText(text []byte) error {
	d.name = strings.ToLower(string(text))
	d.to.Convert = conversions[d.name]
	if d.to.Convert == nil {
		return fmt.Errorf("must be int or float, not %q", text)
	}
	return nil
}

func (datatype) Syntax() string { return "type" }

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.KeepsNothing = true
	setup.Traits.Tags = node.Tags{"_dataconversionnullvalue_*", "_dataconversionuncoercible_*"}
	if len(s.Mapping) == 0 && len(s.ConvertDatatype) == 0 {
		return nil, config.Wrongf("MAPPING", "is required, unless CONVERT_DATATYPE is set")
	}
	for i, entry := range s.ConvertDatatype {
		s.ConvertDatatype[i].Value.to = s.Nullable(entry.Value.to)
	}
	return &s, nil
}

func (s *settings) Apply(_ context.Context, e *event.Event) error {
	var failures edit.Failures
	found := len(s.Mapping) == 0
	for i := range s.Mapping {
		m := &s.Mapping[i]
		if source := e.Get(m.Key); source.Kind() > event.Null {
			found = true
			failures.Add("dissect", m.Key.String(), m.Value.apply(e, source))
		}
	}
	if !found {
		return node.ErrSkip
	}
	if err := failures.Err(); err != nil {
		return err
	}
	for _, c := range s.ConvertDatatype {
		if e.Get(c.Key).Kind() <= event.Null {
			e.AddTag("_dataconversionnullvalue_" + c.Key.String() + "_" + c.Value.name)
		} else if err := edit.Convert(e, c.Key, c.Value.to); err != nil {
			e.AddTag("_dataconversionuncoercible_" + c.Key.String() + "_" + c.Value.name)
			failures.Add("convert", c.Key.String(), err)
		}
	}
	return failures.Err()
}
