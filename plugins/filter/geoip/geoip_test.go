package geoip_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/geoip"
	"github.com/numastash/numastash/test/testkit/geoiptest"
)

func TestCases(t *testing.T) {
	cases, _ := filepath.Abs("testdata/cases.yaml")
	t.Chdir(t.TempDir())
	salem := geoiptest.City("Salem")
	geoiptest.Write(t, "GeoLite2-City.mmdb", "GeoLite2-City", geoiptest.Networks{
		"192.0.2.0/24": salem, "2001:db8::/32": geoiptest.City(`"Coös"`), "198.51.100.0/24": {"registered_country": salem["country"]},
	})
	geoiptest.Write(t, "dbip-asn-lite-2026-01.mmdb", "DBIP-ASN-Lite (compat=GeoLite2-ASN)", geoiptest.Networks{
		"192.0.2.0/24": {"autonomous_system_number": mmdbtype.Uint32(64500), "autonomous_system_organization": mmdbtype.String("Example")},
	})
	geoiptest.Write(t, "country.mmdb", "GeoIP2-Country", geoiptest.Networks{"192.0.2.0/24": salem, "198.51.100.0/24": {"country_code": mmdbtype.String("US")}})
	geoiptest.Write(t, "old-country.mmdb", "GeoIP2-Connection-Type", nil)
	geoiptest.Write(t, "enterprise.mmdb", "GeoIP2-Enterprise", geoiptest.Networks{
		"192.0.2.0/24": {"country": salem["country"], "traits": mmdbtype.Map{"is_tor_exit_node": mmdbtype.Bool(true)}},
	})
	nodetest.Run(t, cases, geoip.Node)
}

func TestAChangedFileIsUsedIfItIsWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "city.mmdb")
		write := func(city string, age time.Duration) {
			geoiptest.Write(t, path, "GeoLite2-City", geoiptest.Networks{"192.0.2.0/24": geoiptest.City(city)})
			_ = os.Chtimes(path, time.Time{}, time.Now().Add(-age))
		}
		write("Salem", time.Hour)
		mapper := nodetest.Mapper(t, geoip.Node, map[string]string{"GEOIP_SOURCE": "ip", "GEOIP_DATABASE": path})
		expect := func(city string) {
			time.Sleep(61 * time.Second)
			if got := nodetest.Map(t, mapper, `{"ip":"192.0.2.1"}`)[0].Payload; !strings.Contains(string(got), city) {
				t.Errorf("got %s, want %s", got, city)
			}
		}
		expect("Salem")
		write("Boise", 0)
		expect("Boise")
		_ = os.Truncate(path, 100)
		expect("Boise")
		write("Tulsa", 0)
		expect("Tulsa")
	})
}

func TestALackingDatabaseMayBeInThePod(t *testing.T) {
	for _, path := range []string{"", "absent.mmdb", "doc.md", "testdata"} {
		host := node.Host{Variables: config.NewVariables(map[string]string{"GEOIP_SOURCE": "ip", "GEOIP_DATABASE": path}, nil)}
		if _, err := host.NewMapper(geoip.Node); !errors.Is(err, node.ErrNotHere) {
			t.Errorf("%q: %v", path, err)
		}
	}
}
