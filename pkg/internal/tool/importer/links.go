package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// links are the addresses of the pipeline inputs and outputs. Where both ends are imported together they become
// an edge. An end that is imported alone speaks HTTP, so that it meets the other in a resource of its own.
type links struct {
	isSentTo, isReceived map[string]bool
	receivers            map[string]*part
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

func (l links) hasEdges() bool {
	for address, isSentTo := range l.isSentTo {
		if isSentTo && l.isReceived[address] {
			return true
		}
	}
	return false
}

func (all *installation) findLinks() {
	all.links = links{isSentTo: map[string]bool{}, isReceived: map[string]bool{}, receivers: map[string]*part{}}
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
		if settled := p.Settle(o, item.Text); short.Label(settled, maxPartName) == "" || logstash.Variable().MatchString(names[i]) {
			p.Refuse(o, "must be a name with a letter, and any variable in it needs a default")
			return nil
		}
	}
	return names
}

// linkSource returns a part with an address for [importer.receive], or else a source.
func (p *plugin) linkSource() *part {
	typeSteps := p.typeStep()
	names := p.takeAddresses("address")
	if len(names) == 0 {
		return p.part
	}
	if p.im.links.isSentTo[names[0]] {
		return &part{at: p.At, address: names[0], steps: typeSteps}
	}
	service := serviceOf(names[0])
	p.Note("nothing in this import sends to " + names[0] + ", so it takes events over HTTP, at the Service " + service + "; to get an edge, import the pipelines.yml")
	options := y.Map(y.Pair("bearer_token", p.linkToken()), y.Entry("port", y.Bare(linkPort)), y.Pair("ecs_compatibility", "disabled"),
		y.Pair("remote_host_target_field", "[@metadata][sender]"), y.Pair("request_headers_target_field", "[@metadata][headers]"))
	return &part{
		at: p.At, name: p.im.partName(names[0] + "-in"), node: y.Entry("http", options), keys: y.Pair("service", service),
		steps: append([]*yaml.Node{mutate(assign("rename", linkMetadata, "@metadata"))}, typeSteps...),
	}
}

func (p *plugin) linkToken() string {
	return p.im.require(p.At, linkTokenKey, "a token that the pipelines share")
}

// receive makes edges to an address lead to the filters, through a stage of its own if the input has steps.
func (im *importer) receive(end *part) {
	if im.links.receivers[end.address] != nil {
		im.Errorf(end.at, "another pipeline input has the address %s already", end.address)
	}
	im.links.receivers[end.address] = im.filters
	if end.steps != nil {
		end.name = im.partName(end.address + "-in")
		im.links.receivers[end.address] = end
		im.stages = append(im.stages, end)
		im.filters.inputs = append(im.filters.inputs, input{from: end})
	}
}

// linkSinks returns, for each receiver, a part with an address for [importer.joinLink], or else a sink.
func (p *plugin) linkSinks() (sinks []*part) {
	for _, address := range p.takeAddresses("send_to") {
		end := &part{at: p.At, name: p.im.partName("to-" + address), isLink: true}
		sinks = append(sinks, end)
		if p.im.links.isReceived[address] {
			end.address = address
			continue
		}
		url := "http://" + serviceOf(address) + ":" + linkPort
		end.node = y.Entry("api", y.Map(y.Pair("url", url), y.Pair("bearer_token", p.linkToken()), y.Pair("batch", "ndjson")))
		p.Note("nothing in this import has the address " + address + ", so events go over HTTP to " + url + ", which its own import serves; to get an edge, import the pipelines.yml")
	}
	return sinks
}

func serviceOf(address string) string {
	const maxServiceName = 63
	return short.Label("pipeline-"+address, maxServiceName)
}

// joinLink leads the events of a pipeline output to the other pipeline.
func (im *importer) joinLink(end *part) {
	way := end.inputs[0]
	through := func(relay *part) {
		relay.inputs, way = []input{way}, input{from: relay}
		im.stages = append(im.stages, relay)
	}
	if end.address == "" {
		if len(im.outputs) > 1 || way.condition != "" { // those must still find @metadata under its own name
			through(&part{name: im.unique(strings.Replace(end.name, "to-", "for-", 1))})
		}
		way.from.steps = append(way.from.steps, mutate(assign("rename", "@metadata", linkMetadata)))
		end.inputs = []input{way}
		im.sinks = append(im.sinks, end)
		return
	}
	receiver := im.links.receivers[end.address]
	if receiver == nil { // its input has an error
		return
	}
	if slices.ContainsFunc(receiver.inputs, func(other input) bool { return other.from == way.from }) {
		through(&part{name: end.name, comment: "Numaflow takes one edge between two vertices, so the second passes through this one."})
	}
	receiver.inputs = append(receiver.inputs, way)
}
