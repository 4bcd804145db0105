// Package geoiptest writes databases in MaxMind's format.
package geoiptest

import (
	"bytes"
	"net"
	"os"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

// Networks holds the record of each network.
type Networks = map[string]mmdbtype.Map

// Write makes a database of a type such as GeoLite2-City.
func Write(tb testing.TB, path, databaseType string, networks Networks) {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: databaseType, IncludeReservedNetworks: true})
	check(err)
	for text, record := range networks {
		_, network, err := net.ParseCIDR(text)
		check(err)
		check(tree.Insert(network, record))
	}
	var file bytes.Buffer
	_, err = tree.WriteTo(&file)
	check(err)
	check(os.WriteFile(path, file.Bytes(), 0o600))
}

// City returns a City database's record, with names in eight languages as MaxMind's have.
func City(name string) mmdbtype.Map {
	place := func(codeKey mmdbtype.String, code, name string) mmdbtype.Map {
		names := mmdbtype.Map{"en": mmdbtype.String(name)}
		for _, language := range []mmdbtype.String{"de", "es", "fr", "ja", "pt-BR", "ru", "zh-CN"} {
			names[language] = language + mmdbtype.String(name)
		}
		return mmdbtype.Map{codeKey: mmdbtype.String(code), "names": names, "geoname_id": mmdbtype.Uint32(1)}
	}
	return mmdbtype.Map{
		"city":               place("code", "", name),
		"continent":          place("code", "NA", "North America"),
		"country":            place("iso_code", "US", "United States"),
		"registered_country": place("iso_code", "US", "United States"),
		"subdivisions":       mmdbtype.Slice{place("iso_code", "W", "West"), place("iso_code", "OR", "Oregon")},
		"postal":             mmdbtype.Map{"code": mmdbtype.String("97301")},
		"location": mmdbtype.Map{
			"latitude": mmdbtype.Float64(44.9429), "longitude": mmdbtype.Float64(-123), "metro_code": mmdbtype.Uint16(820), "time_zone": mmdbtype.String("America/Los_Angeles"),
		},
	}
}
