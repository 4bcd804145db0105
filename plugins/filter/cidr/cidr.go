// Package cidr is the filter that tests whether an address is in one of some networks.
package cidr

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/reload"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:     "cidr",
	Summary:  "Applies its common options, such as ADD_TAG, if an address is in one of some networks.",
	Logstash: []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Address         config.List[event.Template] `desc:"The addresses to test, such as %{clientip}."`
	AddressField    event.Ref                   `desc:"A field with an address or an array of them, in place of ADDRESS."`
	Network         config.List[event.Template] `desc:"The networks, such as 10.0.0.0/8. An item may hold several, with commas between them."`
	NetworkPath     string                      `file:"true" desc:"A file of networks, in place of NETWORK."`
	Separator       string                      `default:"\\n" desc:"What separates that file's networks, beside line ends."`
	RefreshInterval time.Duration               `default:"600" unit:"s" signed:"true" desc:"How often that file is checked for changes; 0 or less for never."`
}

type filter struct {
	settings
	reload.File
	fixed      atomic.Pointer[networks]
	fromEvents []event.Template
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	var errs config.Checks
	errs.WrongIf((len(s.Address) == 0) == s.AddressField.IsZero(), "ADDRESS", "or ADDRESS_FIELD must be set, but not both")
	errs.WrongIf((len(s.Network) == 0) == (s.NetworkPath == ""), "NETWORK", "or NETWORK_PATH must be set, but not both")
	f := &filter{settings: s}
	if s.NetworkPath != "" {
		f.File = reload.File{Path: s.NetworkPath, Interval: s.RefreshInterval, Log: setup.Log, Use: f.useFile}
		return f, errors.Join(append(errs, config.Wrong("NETWORK_PATH", f.Load()))...)
	}
	for _, option := range []string{"SEPARATOR", "REFRESH_INTERVAL"} {
		errs.WrongIf(setup.Given(option), option, "needs NETWORK_PATH")
	}
	var written []string
	for _, network := range s.Network {
		if network.IsConstant() {
			written = append(written, network.String())
		} else {
			f.fromEvents = append(f.fromEvents, network)
		}
	}
	return f, errors.Join(append(errs, config.Wrong("NETWORK", f.use(strings.Join(written, ","))))...)
}

func (f *filter) useFile(text string) error {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		line, _, _ = strings.Cut(line, "#")
		lines = append(lines, strings.ReplaceAll(line, cmp.Or(config.Unescape(f.Separator), ","), ","))
	}
	list := strings.Join(lines, ",")
	if strings.Trim(list, ", \t\n") == "" {
		return errors.New("holds no network")
	}
	return f.use(list)
}

func (f *filter) use(list string) error {
	parsed, err := parseNetworks(list)
	if err == nil {
		f.fixed.Store(parsed)
	}
	return err
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	var buffer [4]*networks
	all := append(buffer[:0], f.fixed.Load())
	for _, template := range f.fromEvents {
		parsed, _ := parseNetworks(template.Render(e)) // the good ones count
		all = append(all, parsed)
	}
	for _, address := range f.Address {
		if isInAny(address.Render(e), all) {
			return nil
		}
	}
	field := e.Get(f.AddressField)
	if field.Kind() == event.String && isInAny(field.Text(), all) {
		return nil
	}
	for _, element := range field.Elements() {
		if isInAny(element.Text(), all) {
			return nil
		}
	}
	return node.ErrSkip
}

func fromLogstash(d *logstash.Draft) {
	if d.Find("network_path") == nil {
		d.Ignore("there is no network_path", "separator", "refresh_interval")
	}
}
