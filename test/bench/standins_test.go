package bench

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testkit/geoiptest"
	"github.com/numastash/numastash/test/testserver"
)

type options = map[string]any

// standIns start what a case names as its server, on loopback or in a file, and return the options that lead there.
var standIns = map[string]func(b *testing.B) options{
	"cities": func(b *testing.B) options { return options{"database": cityDatabase(b)} },
	"hosts": func(b *testing.B) options {
		hosts := fields(256, "10.%[1]d.0.7 a%[1]d.example\n10.%[1]d.1.7 b%[1]d.example", "\n")
		return options{"hostsfile": testkit.WriteFile(b, b.TempDir(), "hosts", hosts)}
	},
	"patterns": func(*testing.B) options {
		dictionary := options{`gateway$`: "last"}
		for i := range 66 {
			dictionary[fmt.Sprintf(`^Disk sd%d is \w+`, i)] = "disk"
			dictionary[fmt.Sprintf(`(?i)error %d\b`, i)] = "error"
			dictionary[fmt.Sprintf(`(invoice|order) E%d-\d+ was (sent|lost)`, i)] = "billing"
		}
		dictionary[`full.*again`] = "twice"
		return options{"dictionary": dictionary}
	},
	"sqlite": func(b *testing.B) options {
		database := testserver.NewSQL(b, testserver.SQLite)
		database.Exec("CREATE TABLE events (id INTEGER, level TEXT, message TEXT)", "CREATE TABLE levels AS SELECT 'INFO' AS name, 6 AS severity")
		return options{"connection_string": database.URL}
	},
	"http": func(b *testing.B) options {
		return options{"url": discardingEndpoint(b)}
	},
	"otlp": func(b *testing.B) options {
		return options{"endpoint": discardingEndpoint(b)}
	},
	"opensearch": func(b *testing.B) options {
		o := testserver.NewOpenSearch(b)
		return options{"hosts": o.URL, "index": o.Index}
	},
	"hbase": func(b *testing.B) options {
		h := testserver.NewHBase(b)
		return options{"endpoint": h.URL, "table": h.Table}
	},
	"kafka": func(b *testing.B) options {
		k := testserver.NewKafka(b)
		return options{"brokers": k.Brokers, "topic": k.NewTopic(1)}
	},
	"rocketmq": func(b *testing.B) options {
		r := testserver.NewRocketMQ(b, 1)
		return options{"name_servers": r.Address, "topic": r.Topic, "access_key": testserver.RocketAdmin, "secret_key": testserver.RocketKey}
	},
	"s3": func(b *testing.B) options {
		s := testserver.NewS3(b)
		return options{"endpoint": s.Endpoint, "bucket": s.Bucket, "access_key": s.AccessKey, "secret_key": s.SecretKey}
	},
	"supos": func(b *testing.B) options {
		return options{"endpoint": testserver.NewSupOS(b).URL, "access_key": "ak", "secret_key": "the-secret"}
	},
	"lines": func(b *testing.B) options {
		return options{"host": "127.0.0.1", "port": testserver.NewLineReceiver(b).Port}
	},
}

func discardingEndpoint(b *testing.B) string {
	return new(testserver.Gate).Serve(b, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
}

func cityDatabase(b *testing.B) string {
	cities, path := geoiptest.Networks{}, filepath.Join(b.TempDir(), "city.mmdb")
	for n := range 256 * 16 {
		cities[fmt.Sprintf("10.%d.%d.0/20", n/16, n%16*16)] = geoiptest.City(fmt.Sprint("City ", n))
	}
	geoiptest.Write(b, path, "GeoLite2-City", cities)
	return path
}
