// Package dns is the filter that turns names into addresses, and addresses into names.
package dns

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "dns",
	Summary: "Looks up the address of a host's name, or the name of an address.",
}, build)

type settings struct {
	Resolve         config.List[event.Ref] `desc:"Fields with a name, whose address is looked up: IPv4 if it has one, or else IPv6."`
	Reverse         config.List[event.Ref] `desc:"Fields with an address, whose name is looked up."`
	Action          string                 `default:"append" oneof:"append,replace" desc:"Whether the field becomes an array of its value and the answer, or the answer alone."`
	Nameserver      nameserverSetting      `desc:"The servers, such as [10.0.0.2, '10.0.0.3:5353'], or {address: 10.0.0.2, search: [example.org], ndots: 1}. The default is what /etc/resolv.conf says."`
	Hostsfile       config.List[string]    `file:"true" desc:"Files like /etc/hosts, which are read at the start and tried first. With these and no NAMESERVER, no server is asked."`
	Timeout         time.Duration          `default:"0.5" unit:"s" desc:"How long to wait for each reply."`
	MaxRetries      int                    `default:"2" min:"0" desc:"How often a question without a reply is asked again. That is once at least, to rule out an outage."`
	HitCacheSize    int                    `default:"0" min:"0" desc:"How many answers are kept."`
	HitCacheTTL     time.Duration          `default:"60" unit:"s" desc:"How long an answer is kept."`
	FailedCacheSize int                    `default:"0" min:"0" desc:"How many look-ups without an answer are kept, so that they are not made again."`
	FailedCacheTTL  time.Duration          `default:"5" unit:"s" desc:"How long those are kept."`
	TagOnTimeout    config.List[string]    `default:"_dnstimeout" desc:"Tags for an event whose look-up gets no reply, in place of the failure tag."`
	OutageTimeout   time.Duration          `unit:"s" desc:"How long an event waits for servers that reply to nothing, before it fails. Without it no event fails for an outage."`
}

type filter struct {
	settings
	resolve, reverse lookUp
	hosts            hosts
	resolver         resolver
}

// lookUp is one direction.
type lookUp struct {
	fields   []event.Ref
	ask      func(ctx context.Context, text string) (answer string, err error)
	hits     *cache.Cache[string, string]
	failures *cache.Cache[string, error]
}

// maxTextBytes leaves room for a name in any script. In DNS's own form a name has 253 bytes at most.
const maxTextBytes = 1024

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s}
	f.resolve, f.reverse = s.newLookUp(s.Resolve, f.addressOf), s.newLookUp(s.Reverse, f.nameOf)
	servers, err := s.Nameserver.read()
	f.resolver.nameservers, f.resolver.timeout, f.resolver.retries = servers, s.Timeout, s.MaxRetries
	f.resolver.retryBudget = setup.NewRetryBudget("the name server", s.OutageTimeout)
	setup.Traits.Waits = len(servers.addresses) > 0 || len(s.Hostsfile) == 0
	setup.Traits.Tags = node.Tags(s.TagOnTimeout)
	errs := config.Checks{config.Wrong("NAMESERVER", err)}
	errs.WrongIf(len(s.Resolve)+len(s.Reverse) == 0, "RESOLVE", "or REVERSE must be set")
	errs.WrongIf(s.Timeout == 0, "TIMEOUT", "must be more than 0")
	for _, path := range s.Hostsfile {
		errs = append(errs, config.Wrong("HOSTSFILE", f.hosts.read(path)))
	}
	return f, errors.Join(errs...)
}

func (s *settings) newLookUp(fields []event.Ref, ask func(context.Context, string) (string, error)) lookUp {
	return lookUp{fields, ask, cache.Expiring[string, string](s.HitCacheSize, s.HitCacheTTL), cache.Expiring[string, error](s.FailedCacheSize, s.FailedCacheTTL)}
}

func (f *filter) Start(context.Context) error {
	if err := f.hosts.read("/etc/hosts"); err != nil && !errors.Is(err, node.ErrNotHere) {
		return err
	}
	return f.chooseServers()
}

func (f *filter) chooseServers() (err error) {
	if len(f.resolver.addresses)+len(f.Hostsfile) == 0 {
		f.resolver.nameservers, err = systemNameservers()
	}
	return config.Wrong("NAMESERVER", err)
}

func (f *filter) Connect(ctx context.Context) error {
	if err := f.chooseServers(); err != nil || len(f.resolver.addresses) == 0 {
		return err
	}
	return f.resolver.probe(ctx)
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	for _, direction := range [...]*lookUp{&f.resolve, &f.reverse} {
		for _, field := range direction.fields {
			err := f.lookUpField(ctx, e, direction, field)
			if errors.Is(err, errTimeout) {
				return f.tagTimeout(e, fmt.Errorf("dns: %s: %w", field, err))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *filter) tagTimeout(e *event.Event, reason error) error {
	if len(f.TagOnTimeout) == 0 {
		return node.ErrSkip
	}
	e.SetError(reason.Error())
	for _, tag := range f.TagOnTimeout {
		e.Fail(tag)
	}
	return nil
}

func (f *filter) lookUpField(ctx context.Context, e *event.Event, direction *lookUp, field event.Ref) error {
	value := e.Get(field)
	if value.Kind() <= event.Null {
		return nil
	}
	question := value
	if value.Kind() == event.Array && value.Len() == 1 {
		question = value.At(0)
	}
	if question.Kind() != event.String || len(question.Text()) > maxTextBytes {
		return node.ErrSkip
	}
	answer, err := direction.answer(ctx, question.Text())
	switch {
	case err != nil:
		return err
	case f.Action == "append":
		return e.Set(field, e.NewArray(question, e.NewString(answer)))
	case value.Kind() == event.Array:
		return e.Set(field, e.NewArray(e.NewString(answer)))
	default:
		return e.Set(field, e.NewString(answer))
	}
}

// answer returns [node.ErrSkip] where there is none.
func (l *lookUp) answer(ctx context.Context, text string) (string, error) {
	if failure, isKnown := l.failures.Get(text); isKnown {
		return "", failure
	}
	return l.hits.Load(ctx, text, func() (string, int, error) {
		answer, err := l.ask(ctx, text)
		if err == nil && answer == "" {
			err = node.ErrSkip
		}
		if errors.Is(err, node.ErrSkip) || errors.Is(err, errTimeout) {
			l.failures.Put(text, err, 0)
		}
		return answer, len(answer), err
	})
}
