// Package geoip is the filter that looks an address up in a database of MaxMind's format.
package geoip

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "geoip",
	Summary:    "Adds the place or the owner of an IP address, from a database in MaxMind's format.",
	FailureTag: "_geoip_lookup_failure",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Source              event.Ref          `required:"true" desc:"The field with the address. Of an array, the first element counts."`
	Target              event.Ref          `desc:"The object that gets the fields. The default is geoip, or under ECS the object above a SOURCE such as [client][ip]."`
	Database            string             `file:"true" desc:"The .mmdb file. Without it, the file is taken from the folder NUMASTASH_GEOIP_DIR."`
	DefaultDatabaseType string             `default:"city" oneof:"city,country,asn" desc:"The word in the name of the file to take from that folder."`
	Fields              config.List[field] `desc:"The fields to add, in place of those that are usual for the database."`
	CacheSize           int                `default:"1000" min:"0" desc:"For how many addresses the fields are kept."`
	RefreshInterval     time.Duration      `default:"60" unit:"s" signed:"true" desc:"How often the file is checked for changes; 0 or less for never."`
	node.ECS
}

type filter struct {
	settings
	usesECS bool
	file    *databaseFile
	current atomic.Pointer[edition]
}

// edition is what the filter has made of one version of the file.
type edition struct {
	*database
	fields  []field
	results *cache.Cache[string, *event.Value] // nil for an address that is not there
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s, usesECS: s.UsesECS(setup)}
	targetErr := f.chooseTarget()
	var fileErr error
	f.file, fileErr = s.openDatabase(setup)
	return f, errors.Join(targetErr, config.Wrong("DATABASE", fileErr))
}

func (f *filter) chooseTarget() error {
	switch keys := f.Source.Keys(); {
	case !f.Target.IsZero(), f.Source.IsZero():
	case !f.usesECS:
		f.Target = event.Path("geoip")
	case len(keys) > 1 && keys[len(keys)-1] == "ip":
		f.Target = event.Path(keys[:len(keys)-1]...)
	default:
		return config.Wrongf("TARGET", "must be set under ECS, unless SOURCE is a field such as [client][ip]")
	}
	return nil
}

func (f *filter) Start(ctx context.Context) error {
	return f.file.Start(ctx)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() == event.Array {
		source = source.At(0)
	}
	text := strings.TrimSpace(source.Text())
	if source.Kind() != event.String || text == "" {
		return fmt.Errorf("%s holds no address", f.Source)
	}
	found, err := f.fieldsOf(e.Arena, text)
	if err == nil {
		return edit.Overlay(e, f.Target, found)
	}
	if e.Stored(f.Target).Kind() <= event.Null { // as Logstash does
		_ = e.Set(f.Target, e.NewObject()) // the first failure is the one to tell
	}
	return err
}

var errNotFound = errors.New("the database has nothing on the address")

func (f *filter) fieldsOf(arena *event.Arena, text string) (*event.Value, error) {
	current := f.edition()
	found, isKnown := current.results.Get(text)
	if !isKnown {
		address, err := netip.ParseAddr(text)
		if err != nil {
			return nil, fmt.Errorf("%.60q is not an IP address", text)
		}
		fields, err := f.lookUp(arena, current, address.Unmap().WithZone(""))
		if err != nil {
			return nil, err
		}
		var bytes int
		found, bytes = event.Constant(fields)
		current.results.Put(text, found, bytes)
	}
	if found == nil {
		return nil, errNotFound
	}
	return found, nil
}

func (f *filter) edition() *edition {
	current, latest := f.current.Load(), f.file.latest.Load()
	if current == nil || current.database != latest {
		current = &edition{latest, f.Fields, cache.New[string, *event.Value](f.CacheSize, 0)}
		if len(f.Fields) == 0 {
			current.fields = latest.kind.usualFields(f.usesECS)
		}
		f.current.Store(current)
	}
	return current
}

// lookUp returns nil for an address of which the database says nothing.
func (f *filter) lookUp(arena *event.Arena, current *edition, address netip.Addr) (*event.Value, error) {
	result := current.reader.Lookup(address)
	r := record{address: address}
	if err := result.Decode(&r); err != nil {
		return nil, err
	}
	r.network = result.Prefix()
	if !result.Found() || !current.kind.isAnswer(&r) {
		return nil, nil
	}
	object := arena.NewObject()
	for _, field := range current.fields {
		field.write(arena, object, &r, f.usesECS)
	}
	if object.Len() == 0 {
		return nil, nil
	}
	return object, nil
}

func fromLogstash(d *logstash.Draft) {
	if d.Find("database") != nil {
		d.Ignore("database names the file", "default_database_type")
	}
}
