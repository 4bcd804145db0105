package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// links are the addresses of the pipeline inputs and outputs. Where both ends are imported together they become
// an edge. An end that is imported alone speaks HTTP, so that it meets the other in a resource of its own.
type links struct {
	isSentTo, isReceived map[string]bool
	receivers            map[string]*vertex
}

const (
	linkPort     = "8080"
	linkTokenKey = "PIPELINE_TOKEN"
	// linkMetadata is the field in which @metadata crosses HTTP.
	linkMetadata = "@pipeline_metadata"
)

func isLink(p *logstash.Plugin) bool {
	return p.Name == "pipeline"
}

func addresses(value logstash.Value) (names []string) {
	for _, item := range value.AsList() {
		names = append(names, logstash.WithDefaults(item.Text))
	}
	return names
}

func (all *installation) findLinks() {
	all.links = links{isSentTo: map[string]bool{}, isReceived: map[string]bool{}, receivers: map[string]*vertex{}}
	collect := func(statements []logstash.Statement, option string, into map[string]bool) {
		for _, p := range logstash.Plugins(statements) {
			for _, address := range addresses(p.Option(option)) {
				into[address] = into[address] || isLink(p)
			}
		}
	}
	for _, im := range all.pipelines {
		collect(im.parsed.Inputs, "address", all.links.isReceived)
		collect(im.parsed.Outputs, "send_to", all.links.isSentTo)
	}
}

// takeAddresses ends the reading of a link's options.
func (p *plugin) takeAddresses(option string) []string {
	o := p.Take(option)
	p.Ignore("an event always waits for the other pipeline", "ensure_delivery")
	p.Take("id")
	p.Take("codec") // Logstash does not use it either
	p.refuseRest()
	if o == nil {
		p.Errorf(p.At, "%s: %s is required", p.Title, option)
		return nil
	}
	names := addresses(o.Value)
	for i, item := range o.Value.AsList() {
		if settled := p.Settle(o, item.Text); dnsLabel(settled, maxVertexName) == "" || logstash.Variable().MatchString(names[i]) {
			p.Refuse(o, "must be a name with a letter, and any variable in it needs a default")
			return nil
		}
	}
	return names
}

// linkSource returns a vertex with an address for [importer.receive], or else a source.
func (p *plugin) linkSource(chain *container) *vertex {
	typeSteps := p.typeStep(chain)
	names := p.takeAddresses("address")
	if len(names) == 0 {
		return p.vertex
	}
	if p.im.links.isSentTo[names[0]] {
		return &vertex{at: p.At, address: names[0], steps: typeSteps}
	}
	v := p.overHTTP(node.KindSource, "http", names[0]+"-in", "bearer_token", "${"+linkTokenKey+"}", "port", linkPort, "ecs_compatibility", "disabled",
		"remote_host_target_field", "[@metadata][sender]", "request_headers_target_field", "[@metadata][headers]")
	v.service = serviceOf(names[0])
	v.steps = append([]*yaml.Node{renameStep(linkMetadata, "@metadata")}, typeSteps...)
	p.Note("nothing in this import sends to " + names[0] + ", so it takes events over HTTP, at the Service " + v.service + "; to get an edge, import the pipelines.yml")
	return v
}

// receive makes edges to an address lead to the filters, through a vertex of its own if the input has steps.
func (im *importer) receive(input *vertex, chain *container) {
	if im.links.receivers[input.address] != nil {
		im.Errorf(input.at, "another pipeline input has the address %s already", input.address)
	}
	im.links.receivers[input.address] = im.filters
	if input.steps != nil {
		v := newChain(im.vertexName(input.address + "-in"))
		v.container.env, v.steps = chain.env, input.steps
		im.links.receivers[input.address] = v
		im.sources = append(im.sources, v)
	}
}

// linkSinks returns, for each receiver, a vertex with an address for [importer.joinOutput], or else a sink.
func (p *plugin) linkSinks() (sinks []*vertex) {
	for _, address := range p.takeAddresses("send_to") {
		if p.im.links.isReceived[address] {
			sinks = append(sinks, &vertex{at: p.At, name: p.im.vertexName("to-" + address), address: address, isLink: true})
			continue
		}
		url := "http://" + serviceOf(address) + ":" + linkPort
		v := p.overHTTP(node.KindSink, "api", "to-"+address, "url", url, "bearer_token", "${"+linkTokenKey+"}", "batch", "ndjson")
		v.isLink = true
		sinks = append(sinks, v)
		p.Note("nothing in this import has the address " + address + ", so events go over HTTP to " + url + ", which its own import serves; to get an edge, import the pipelines.yml")
	}
	return sinks
}

func serviceOf(address string) string {
	const maxServiceName = 63
	return dnsLabel("pipeline-"+address, maxServiceName)
}

// overHTTP makes one end of a link from a node, and its options' names and values.
func (p *plugin) overHTTP(kind node.Kind, nodeName, vertexName string, options ...string) *vertex {
	end := p.im.newPlugin(&logstash.Plugin{At: p.At, Name: nodeName}, "", &container{command: string(kind), node: nodeName})
	end.Title, end.ECS = p.Title, false
	definition, err := p.im.Catalog.Find(kind, nodeName)
	if err != nil {
		p.Errorf(p.At, "%s: %v", p.Title, err)
		return end.vertex
	}
	for pair := range slices.Chunk(options, 2) {
		end.Default(pair[0], pair[1])
	}
	end.vertex.name, end.vertex.container = p.im.vertexName(vertexName), end.container
	end.configure(definition)
	return end.vertex
}

func renameStep(from, to string) *yaml.Node {
	return step("mutate", entry("rename", under(from, text(to))))
}

// joinOutput leads an edge from the filters to a sink, or to another pipeline.
func (im *importer) joinOutput(output *vertex) {
	way := edge{from: im.filters, to: output, skipTag: output.skipTag}
	through := func(relay *vertex) {
		im.vertices = append(im.vertices, relay)
		im.edges = append(im.edges, edge{from: way.from, to: relay, skipTag: way.skipTag})
		way = edge{from: relay, to: way.to}
	}
	switch {
	case output.address != "":
		way.to = im.links.receivers[output.address]
		if slices.ContainsFunc(im.edges, func(other edge) bool { return other.from == way.from && other.to == way.to }) {
			relay := newChain(output.name)
			relay.comment = "Numaflow takes one edge between two vertices, so the second passes through this one."
			through(relay)
		}
	case output.isLink:
		if len(im.sinks) > 1 { // the others must not get this field
			through(newChain(im.vertexName(strings.Replace(output.name, "to-", "for-", 1))))
		}
		way.from.steps = append(way.from.steps, renameStep("@metadata", linkMetadata))
	}
	if output.address == "" {
		im.vertices = append(im.vertices, output)
	}
	im.edges = append(im.edges, way)
}
