package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// String says which tags pass, in words.
func (c *Conditions) String() string {
	switch {
	case c == nil:
		return ""
	case c.Tags.Operator == "and":
		return strings.Join(c.Tags.Values, " and ")
	case c.Tags.Operator != "not":
		return strings.Join(c.Tags.Values, " or ")
	case len(c.Tags.Values) == 1:
		return "not " + c.Tags.Values[0]
	default:
		return "neither " + strings.Join(c.Tags.Values, " nor ")
	}
}

// Target names the sink or vertex that a route leads to, as --set does.
func (r Route) Target() string {
	return Label(r.To, r.Role)
}

// Describe says in a few words what runs in a vertex. The role chooses among a sink's destinations.
func (v *Vertex) Describe(role wire.Role) string {
	switch {
	case v.Source != nil && v.Source.Transformer != nil:
		return v.Source.UDSource.describe("source", v.Source.BuiltIn()) + ", " + v.Source.Transformer.describe("transform", "")
	case v.Source != nil:
		return v.Source.UDSource.describe("source", v.Source.BuiltIn())
	case v.IsReduce():
		return v.UDF.describe("reduce", "") + ", " + v.UDF.GroupBy.describe()
	case v.UDF != nil:
		return v.UDF.describe("map", "")
	case v.Sink == nil:
		return ""
	}
	if d := maps.Collect(v.Sink.Destinations)[cmp.Or(role, wire.Sink)]; d != nil {
		return d.UDSink.describe("sink", d.BuiltIn())
	}
	return ""
}

func (h *Holder) describe(command, builtIn string) string {
	switch {
	case h == nil:
		return "built-in " + command + " " + builtIn
	case h.Container == nil:
		return command
	case h.Container.Node == nil:
		return command + " " + h.Container.Image
	default:
		return strings.Join(h.Container.Arguments(), " ")
	}
}

func (g *groupBy) describe() (text string) {
	switch w := g.Window; {
	case w.Fixed != nil:
		text = fmt.Sprint("fixed ", w.Fixed.Length)
	case w.Sliding != nil:
		text = fmt.Sprint("sliding ", w.Sliding.Length, " by ", w.Sliding.Slide)
	case w.Session != nil:
		text = fmt.Sprint("session ", w.Session.Timeout)
	default:
		text = "accumulator"
	}
	text = strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
	if g.Keyed {
		text += ", keyed"
	}
	return text
}
