package pipeline

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Containers returns the users' containers of all vertices.
func (p *Pipeline) Containers() []*Container {
	var containers []*Container
	for _, v := range p.Vertices {
		containers = append(containers, v.containers()...)
	}
	return containers
}

func (v *Vertex) containers() []*Container {
	var containers []*Container
	holders := v.holders()
	for _, role := range slices.Sorted(maps.Keys(holders)) {
		c := holders[role].Container
		if c == nil {
			continue
		}
		if c.Role == "" { // only the first time, so that goroutines can share a pipeline that is read
			c.Role, c.Label = role, Label(v.Name, role)
		}
		containers = append(containers, c)
	}
	return containers
}

// checkNodes makes each numastash node from its settings, and checks it against the YAML around it.
func (l *loader) checkNodes(p *Pipeline) {
	var stdinReaders []string
	for _, v := range p.Vertices {
		if source := v.Source; source != nil && source.HTTP != nil {
			p.resolveToken(l.of(v.Name), source.HTTP)
		}
		if v.Source != nil && v.Source.Transformer == nil {
			l.of(v.Name).require(p.routesTake(v, nil), v.At, "every message would be discarded: a source gives no tags without a transformer, and all the ways on ask for one")
		}
		for _, c := range v.containers() {
			r := l.of(c.Label)
			c.identify(r, l.Catalog, c.Role == wire.Map && v.IsReduce())
			if c.Node == nil {
				continue
			}
			l.resolveEnvironment(r, p, v, c)
			l.mountConfigMaps(r, p.workloadOf(v), c)
			c.reportSettings(r, l.checkNode(r, p, v, c))
			if c.Node.ReadsStdin {
				stdinReaders = append(stdinReaders, v.Name)
				r.require(len(stdinReaders) == 1, c.At, "%s reads standard input already", stdinReaders[0])
			}
		}
	}
	p.secrets = slices.DeleteFunc(p.secrets, func(v *config.Variables) bool { return !v.HasSecrets() }) // a trace asks them about every text
	p.checkAskedTags(l.report)
	p.checkPacks(l.report)
	for _, v := range p.Vertices {
		p.checkEncryption(l.of(v.Name), v)
		p.checkLetters(l.of(v.Name), v)
		if v.IsReduce() {
			p.warnOfWindows(l.of(v.Name), v)
			p.checkLateEvents(l.of(v.Name), v)
		}
	}
}

func (l *loader) checkNode(r report, p *Pipeline, v *Vertex, c *Container) error {
	host := c.Host(node.Host{Catalog: l.Catalog, Checking: true, UsesPath: func(path string) { c.paths = append(c.paths, path) }})
	c.checked = host.Variables
	if c.Node.Kind != node.KindSink {
		p.secrets = append(p.secrets, host.Variables)
	}
	defer l.checkOverridesAreUsed(c, host.Variables)
	inPod := c.Host(node.Host{Catalog: l.Catalog, InCluster: true})
	general, _ := node.LoadGeneral(host.Variables) // making the node gives the same errors
	switch c.Node.Kind {
	case node.KindSource:
		feed, err := host.NewFeed(c.Node)
		c.Shards, c.Unbounded, c.connect = feed.Shards(), feed.Streams(), feed.Connect
		c.isPartitioned, c.ports, c.cannotResend = feed.IsPartitioned(), feed.Ports(), feed.CannotResend()
		c.packEvents = general.PackEvents
		if err == nil {
			c.tags = feed.Tags()
		}
		if feed.AnswersSenders() {
			p.warnOfSlowAnswers(r, c)
		}
		p.checkShards(r, v, c)
		p.checkRereading(r, v, c, feed)
		c.keepsState = feed.StateURL() != ""
		p.warnOfCheckpoint(r, v, c, feed.StateURL())
		_, podErr := inPod.NewFeed(c.Node)
		c.warnOfPod(r, err, podErr)
		return err
	case node.KindFilter:
		mapper, err := host.NewMapper(c.Node)
		c.connect, c.stepNames = mapper.Connector(), mapper.StepNames()
		p.checkFailures(r, v, c, mapper.Failures())
		p.checkLabels(r, v, c, mapper.Labels())
		c.IsOrdered, c.remembers, c.encrypts = mapper.IsOrdered(), mapper.Remembers(), mapper.Encrypts()
		c.masks, c.makesLetters, c.takesLetters = mapper.Masks(), mapper.MakesLetters(), mapper.TakesLetters()
		p.checkOrder(r, v, c)
		p.checkEventTime(r, v, c)
		p.checkEdgeTags(r, v, c, general.EdgeTags)
		if l.Outlines {
			c.Outline = mapper.Outline()
		}
		if err == nil {
			c.tags = mapper.Tags()
		}
		return err
	case node.KindReducer:
		reduction, err := host.NewReduction(c.Node)
		p.checkFailures(r, v, c, reduction.Failures())
		if err == nil {
			c.tags = reduction.Tags()
		}
		c.makesLetters = reduction.MakesLetters()
		p.checkWindows(r, v)
		_, storeErr := host.WindowStore(c.Node)
		return errors.Join(err, storeErr)
	default:
		writer, err := host.NewWriter(c.Node)
		c.connect = writer.Connect
		if c.Role == wire.Sink {
			p.checkFurtherSinks(r, v.Sink, c, writer)
		}
		c.keepsState = writer.StateURL() != ""
		p.checkJournal(r, v, c, writer.StateURL())
		_, podErr := inPod.NewWriter(c.Node)
		c.warnOfPod(r, err, podErr)
		return err
	}
}

var variableName = regexp.MustCompile(`\w+`)

// reportSettings does not fault a node for the want of a value that only the cluster has.
func (c *Container) reportSettings(r report, err error) {
	for _, part := range config.Split(err) {
		at, text := c.At, part.Error()
		r.step = stepOf(part)
		if problem, ok := errors.AsType[*config.Problem](part); ok {
			at = c.positionOfProblem(problem)
		}
		switch words := variableName.FindAllString(text, -1); {
		case slices.ContainsFunc(c.unresolved, func(name string) bool { return slices.Contains(words, name) }):
		case c.absentStore != "" && errors.Is(part, config.ErrUnset):
			r.onlyHere(at, "%s; it may come from the %s, which is not in the files: add that to them, or export the variable", text, c.absentStore)
		case errors.Is(part, node.ErrNotHere):
			r.onlyHere(at, "%s", c.asWritten(text))
		default:
			r.errorf(at, "%s", c.asWritten(text))
		}
	}
}

func (p *Pipeline) routesTake(v *Vertex, tags []string) bool {
	routes := p.Routes(v)
	// A vertex without any edge breaks another rule. An edge back to itself would only repeat a failure.
	return len(routes) == 0 || slices.ContainsFunc(routes, func(route Route) bool { return route.To != v.Name && route.Conditions.Takes(tags) })
}

// checkFailures refuses a vertex whose failed events Numaflow would discard without a word.
func (p *Pipeline) checkFailures(r report, v *Vertex, c *Container, failures [][]string) {
	c.failures = failures
	var lost []string
	for _, tags := range failures {
		if !p.routesTake(v, tags) && !slices.Contains(lost, tags[0]) {
			lost = append(lost, tags[0])
		}
	}
	way := "an edge from " + v.Name
	if p.IsMonoVertex() {
		way = "a bypass"
	}
	r.require(len(lost) == 0, c.At, "events that fail (%s) would match no edge that leads on, and Numaflow would discard them: add %s for the tag %s, or set %s=drop",
		strings.Join(lost, ", "), way, event.FailureLabel, config.Prefix(c.Node.Name)+"ON_FAILURE")
}

// checkFurtherSinks compares the YAML with the settings, because a sink cannot see what its vertex has.
func (p *Pipeline) checkFurtherSinks(r report, sink *Sink, c *Container, writer *node.Writer) {
	onReject, onSuccess := config.Prefix(c.Node.Name)+"ON_REJECT", config.Prefix(c.Node.Name)+"ON_SUCCESS"
	if writer.UsesFallback() {
		c.rejectsTo = wire.FallbackSink
	} else if writer.ForwardsRejected() {
		c.rejectsTo = wire.OnSuccessSink
	}
	r.require(!writer.UsesFallback() || sink.Fallback != nil, c.positionOf(onReject), "%s=fallback needs a fallback sink in this vertex", onReject)
	r.require(!writer.UsesOnSuccess() || sink.OnSuccess != nil, c.positionOf(onSuccess), "%s=forward needs an onSuccess sink in this vertex", onSuccess)
	r.require(!writer.ForwardsRejected() || sink.OnSuccess != nil, c.positionOf(onReject), "%s=forward needs an onSuccess sink in this vertex", onReject)
	if sink.OnSuccess != nil && !writer.UsesOnSuccess() && !writer.ForwardsRejected() && (!p.IsMonoVertex() || p.Bypass.OnSuccess == nil) {
		r.errorf(sink.OnSuccess.At, "nothing would reach the onSuccess sink: set %s=forward on the primary one", onSuccess)
	}
}

func (v *Vertex) encrypts() bool {
	return slices.ContainsFunc(v.containers(), func(c *Container) bool { return c.encrypts })
}

func (p *Pipeline) checkEncryption(r report, v *Vertex) {
	for _, earlier := range p.Vertices {
		if earlier != v && v.encrypts() && earlier.encrypts() && p.Feeds(earlier, v) {
			r.errorf(v.At, "%s encrypts before this vertex does, and would replace its values with *** wherever they stand in the fields of this one: put all those steps into one chain", earlier.Name)
		}
	}
}

// checkLetters refuses dead letters that would leave with the values that a later vertex masks.
func (p *Pipeline) checkLetters(r report, v *Vertex) {
	if !slices.ContainsFunc(v.containers(), func(c *Container) bool { return c.makesLetters && !c.masks }) {
		return
	}
	masker := p.MaskerFrom(v)
	leavesPlain := func(route Route) bool {
		to := p.Vertex(route.To)
		return to != nil && route.Conditions.Takes([]string{event.FailureLabel}) && !slices.ContainsFunc(to.containers(), func(c *Container) bool { return c.takesLetters })
	}
	if masker != nil && slices.ContainsFunc(p.Routes(v), leavesPlain) {
		r.errorf(v.At, "its dead letters would hold what %s masks: lead the tag %s to that vertex alone, and set its ON_FAILURE to dead_letter, so that it seals them", masker.Name, event.FailureLabel)
	}
}
