package importer

import (
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// instead says what to use for a plugin that we lack.
func instead(kind node.Kind, name string) string {
	switch string(kind) + " " + name {
	case "source http_poller":
		return "the api source polls HTTP"
	case "source pipeline", "sink pipeline":
		return "import each pipeline, and join their vertices with an edge"
	case "filter aggregate", "filter metrics", "filter elapsed", "filter throttle":
		return "a filter keeps no state here; use the aggregate reducer"
	case "filter multiline":
		return "use the multiline codec on the input"
	case "filter jdbc_streaming", "filter jdbc_static":
		return "use the sql filter"
	case "filter http", "filter elasticsearch":
		return "the jq filter can fetch"
	case "filter geoip", "filter useragent", "filter dns":
		return "leave it to the destination, or use a library in the python filter"
	default:
		return ""
	}
}

// absentPlugin stands for the input or output of a configuration that has none.
const absentPlugin = "missing"

func (im *importer) missingSection(section string) []logstash.Statement {
	whole := config.Position{File: im.Origin}
	if !im.Placeholders {
		im.Errorf(whole, "there is no %s; --placeholders puts one in", section)
		return nil
	}
	return []logstash.Statement{&logstash.Plugin{At: whole, Name: absentPlugin}}
}

// placeholder makes the vertex one of Numaflow's built-ins, if that was asked for. No option is
// carried over, since nothing says which are secret.
func (p *plugin) placeholder(absence error, builtIn, effect string) {
	if !p.im.Placeholders {
		p.Errorf(p.At, "%s (or import with --placeholders)", absence)
		return
	}
	v := p.vertex
	v.name, v.builtIn = p.im.unique(dnsLabel("placeholder-"+p.Name, maxVertexName)), under(builtIn, inline(mapping()))
	v.comment = "PLACEHOLDER for " + p.Title + " at " + p.At.String() + ". It " + effect + "."
	p.Notef(p.At, "the vertex %s stands in for %s, and %s: replace it", v.name, p.Title, effect)
}
