package geoip

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"
)

// record is what any type of database says of a network.
type record struct {
	City              place   `maxminddb:"city"`
	Continent         place   `maxminddb:"continent"`
	Country           place   `maxminddb:"country"`
	RegisteredCountry place   `maxminddb:"registered_country"`
	Postal            place   `maxminddb:"postal"`
	Subdivisions      []place `maxminddb:"subdivisions"`
	Location          struct {
		Latitude  *float64 `maxminddb:"latitude"`
		Longitude *float64 `maxminddb:"longitude"`
		MetroCode uint32   `maxminddb:"metro_code"`
		TimeZone  string   `maxminddb:"time_zone"`
	} `maxminddb:"location"`
	// An Enterprise database has in an object what the others have at the top.
	traits
	Traits traits `maxminddb:"traits"`

	address netip.Addr
	network netip.Prefix
}

type place struct {
	Code    string `maxminddb:"code"`
	ISOCode string `maxminddb:"iso_code"`
	Names   struct {
		English string `maxminddb:"en"`
	} `maxminddb:"names"`
}

type traits struct {
	ASNumber           uint32 `maxminddb:"autonomous_system_number"`
	ASOrganization     string `maxminddb:"autonomous_system_organization"`
	ISP                string `maxminddb:"isp"`
	Organization       string `maxminddb:"organization"`
	Domain             string `maxminddb:"domain"`
	IsAnonymous        bool   `maxminddb:"is_anonymous"`
	IsAnonymousVPN     bool   `maxminddb:"is_anonymous_vpn"`
	IsHostingProvider  bool   `maxminddb:"is_hosting_provider"`
	IsPublicProxy      bool   `maxminddb:"is_public_proxy"`
	IsResidentialProxy bool   `maxminddb:"is_residential_proxy"`
	IsTorExitNode      bool   `maxminddb:"is_tor_exit_node"`
}

func (r *record) owner() traits {
	return cmp.Or(r.Traits, r.traits)
}

// region is the smallest subdivision.
func (r *record) region() place {
	if len(r.Subdivisions) == 0 {
		return place{}
	}
	return r.Subdivisions[len(r.Subdivisions)-1]
}

func (r *record) regionISOCode() string {
	if r.Country.ISOCode == "" || r.region().ISOCode == "" {
		return ""
	}
	return r.Country.ISOCode + "-" + r.region().ISOCode
}

// addressText writes all eight groups of an IPv6 address, as Logstash does.
func (r *record) addressText() string {
	if r.address.Is4() {
		return r.address.String()
	}
	groups := strings.Split(r.address.StringExpanded(), ":")
	for i, group := range groups {
		groups[i] = cmp.Or(strings.TrimLeft(group, "0"), "0")
	}
	return strings.Join(groups, ":")
}

// field is one that FIELDS can name.
type field struct {
	legacyName string
	ecsPath    string // with dots; empty for a field that ECS does not have
	read       reader
}

// reader returns nil for a value that the record lacks.
type reader func(*event.Arena, *record) *event.Value

var fieldsByName = sync.OnceValue(func() map[string]field {
	return map[string]field{
		"ip":                             {"ip", "ip", text((*record).addressText)},
		"city_name":                      {"city_name", "geo.city_name", text(func(r *record) string { return r.City.Names.English })},
		"continent_code":                 {"continent_code", "geo.continent_code", text(func(r *record) string { return r.Continent.Code })},
		"continent_name":                 {"continent_name", "geo.continent_name", text(func(r *record) string { return r.Continent.Names.English })},
		"country_name":                   {"country_name", "geo.country_name", text(func(r *record) string { return r.Country.Names.English })},
		"country_code2":                  {"country_code2", "geo.country_iso_code", text(func(r *record) string { return r.Country.ISOCode })},
		"country_code3":                  {"country_code3", "", text(func(r *record) string { return r.Country.ISOCode })},
		"postal_code":                    {"postal_code", "geo.postal_code", text(func(r *record) string { return r.Postal.Code })},
		"dma_code":                       {"dma_code", "mmdb.dma_code", integer(func(r *record) uint32 { return r.Location.MetroCode })},
		"region_name":                    {"region_name", "geo.region_name", text(func(r *record) string { return r.region().Names.English })},
		"region_code":                    {"region_code", "geo.region_code", text(func(r *record) string { return r.region().ISOCode })},
		"region_iso_code":                {"region_iso_code", "geo.region_iso_code", text((*record).regionISOCode)},
		"timezone":                       {"timezone", "geo.timezone", text(func(r *record) string { return r.Location.TimeZone })},
		"location":                       {"location", "geo.location", location},
		"latitude":                       {"latitude", "geo.location.lat", degrees(func(r *record) *float64 { return r.Location.Latitude })},
		"longitude":                      {"longitude", "geo.location.lon", degrees(func(r *record) *float64 { return r.Location.Longitude })},
		"autonomous_system_number":       {"asn", "as.number", integer(func(r *record) uint32 { return r.owner().ASNumber })},
		"autonomous_system_organization": {"as_org", "as.organization.name", text(func(r *record) string { return r.owner().ASOrganization })},
		"isp":                            {"isp", "mmdb.isp", text(func(r *record) string { return r.owner().ISP })},
		"organization":                   {"organization", "mmdb.organization", text(func(r *record) string { return r.owner().Organization })},
		"domain":                         {"domain", "domain", text(func(r *record) string { return r.owner().Domain })},
		"network":                        {"network", "ip_traits.network", text(func(r *record) string { return r.network.String() })},
		"anonymous":                      {"anonymous", "ip_traits.anonymous", flag(func(t traits) bool { return t.IsAnonymous })},
		"anonymous_vpn":                  {"anonymous_vpn", "ip_traits.anonymous_vpn", flag(func(t traits) bool { return t.IsAnonymousVPN })},
		"hosting_provider":               {"hosting_provider", "ip_traits.hosting_provider", flag(func(t traits) bool { return t.IsHostingProvider })},
		"public_proxy":                   {"public_proxy", "ip_traits.public_proxy", flag(func(t traits) bool { return t.IsPublicProxy })},
		"residential_proxy":              {"residential_proxy", "ip_traits.residential_proxy", flag(func(t traits) bool { return t.IsResidentialProxy })},
		"tor_exit_node":                  {"tor_exit_node", "ip_traits.tor_exit_node", flag(func(t traits) bool { return t.IsTorExitNode })},
	}
})

func text(get func(*record) string) reader {
	return func(arena *event.Arena, r *record) *event.Value {
		if value := get(r); value != "" {
			return arena.NewString(value)
		}
		return nil
	}
}

func integer(get func(*record) uint32) reader {
	return func(arena *event.Arena, r *record) *event.Value {
		if value := get(r); value != 0 {
			return arena.NewInt(int64(value))
		}
		return nil
	}
}

func degrees(get func(*record) *float64) reader {
	return func(arena *event.Arena, r *record) *event.Value {
		if value := get(r); value != nil {
			return arena.NewFloat(*value)
		}
		return nil
	}
}

func flag(get func(traits) bool) reader {
	return func(arena *event.Arena, r *record) *event.Value { return arena.NewBool(get(r.owner())) }
}

func location(arena *event.Arena, r *record) *event.Value {
	if r.Location.Latitude == nil || r.Location.Longitude == nil {
		return nil
	}
	point := arena.NewObject()
	point.Put("lat", arena.NewFloat(*r.Location.Latitude))
	point.Put("lon", arena.NewFloat(*r.Location.Longitude))
	return point
}

func (f *field) UnmarshalText(name []byte) error {
	var isKnown bool
	if *f, isKnown = fieldsByName()[strings.ToLower(string(name))]; !isKnown {
		return fmt.Errorf("%q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(fieldsByName())), ", "))
	}
	return nil
}

func (field) Syntax() string { return "name" }

func (f field) write(arena *event.Arena, into *event.Value, r *record, usesECS bool) {
	path, v := f.legacyName, f.read(arena, r)
	if usesECS {
		path = f.ecsPath
	}
	if path == "" || v == nil {
		return
	}
	for {
		key, rest, isNested := strings.Cut(path, ".")
		if !isNested {
			into.Put(key, v)
			return
		}
		if into.Field(key) == nil {
			into.Put(key, arena.NewObject())
		}
		into, path = into.Field(key), rest
	}
}
