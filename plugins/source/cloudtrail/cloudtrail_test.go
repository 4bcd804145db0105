package cloudtrail

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

type variables = map[string]string

var (
	noon  = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	batch = variables{"NUMASTASH_NOW": "2026-05-01T12:00:00Z", "CLOUDTRAIL_START": "2026-04-28", "CLOUDTRAIL_MODE": "batch"}
)

func TestAnEventThatShiftsThePagesArrivesOnce(t *testing.T) {
	for _, version := range []variables{nil, {"CLOUDTRAIL_API_VERSION": "v1.0", "CLOUDTRAIL_ACCESS_KEY_ID": "", "CLOUDTRAIL_SECRET_ACCESS_KEY": ""}} {
		server, state := testserver.NewCloudTrail(t), variables{"STATE_URL": "file://" + t.TempDir(), "CLOUDTRAIL_WINDOW": "100h"}
		var all []string
		for n := range 2000 {
			all = append(all, strconv.Itoa(n))
		}
		server.Add(noon.Add(-time.Minute), all...)
		var requests atomic.Int64
		server.Intercept(func(http.ResponseWriter, *http.Request) bool {
			if requests.Add(1) == 2 {
				server.Add(noon.Add(-2*time.Minute), "late")
			}
			return false
		})
		for i, want := range [][]string{all, {"late"}} {
			messages, err := nodetest.StartSource(t, Node, server.Variables(), batch, state, version).All()
			if got := nodetest.Texts(messages); err != nil || !slices.Equal(got, want) || !messages[0].EventTime.Equal(noon.Add(time.Duration(-1-i)*time.Minute)) {
				t.Fatalf("got %d events and %v, want %d", len(got), err, len(want))
			}
		}
	}
}

func TestTheRequest(t *testing.T) {
	const rest = `"startDate":"2026-04-27T23:59:59.999Z","endDate":"2026-04-29T00:00:00.001Z","page":{"sortBy":"eventTime:asc","limit":1000,"page":0}}`
	for want, more := range map[string]variables{
		`{`:                     nil,
		`{"eventId":"*",`:       {"CLOUDTRAIL_SEND_WILDCARD": "true"},
		`{"eventId":"a.\"b\"",`: {"CLOUDTRAIL_EVENT_TYPE": `a."b"`},
	} {
		server := testserver.NewCloudTrail(t)
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if body, _ := io.ReadAll(r.Body); string(body) != want+rest {
				t.Errorf("got %s, want %s", body, want+rest)
			}
			testserver.RefuseAsNHN(w, 80007, "not allowed")
			return true
		})
		if _, err := nodetest.StartSource(t, Node, server.Variables(), batch, more).All(); err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("a refusal gives %v", err)
		}
	}
}

func TestEndlessPagingFails(t *testing.T) {
	server := testserver.NewCloudTrail(t)
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, `{"header":{"isSuccessful":true},"page":{"last":false,"content":[{"eventLogUuid":"u"}]}}`)
		return true
	})
	messages, err := nodetest.StartSource(t, Node, server.Variables(), batch, variables{"CLOUDTRAIL_GIVE_UP_AFTER": "50ms"}).All()
	if len(messages) != 1 || err == nil || !strings.Contains(err.Error(), "does not end") {
		t.Errorf("got %d events and %v", len(messages), err)
	}
}

func TestAWS(t *testing.T) {
	bucket := testserver.NewS3(t)
	for key, text := range (variables{
		"AWSLogs/1/CloudTrail/eu-west-1/2026/05/01/a.json.gz":        `{"Records":[{"eventTime":"2026-05-01T12:00:00Z","eventID":"a"},{"eventID":"b"}]}`,
		"AWSLogs/1/CloudTrail-Digest/eu-west-1/2026/05/01/d.json.gz": `{"logFiles":[]}`,
	}) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, text)
		_ = w.Close() // a Buffer does not fail
		bucket.Put(key, packed.Bytes())
	}
	aws := variables{"CLOUDTRAIL_PROVIDER": "aws", "CLOUDTRAIL_BUCKET": bucket.Bucket, "CLOUDTRAIL_END": "2100-01-01"}
	messages, err := nodetest.StartSource(t, Node, bucket.Variables("CLOUDTRAIL_"), aws).All()
	if err != nil || len(messages) != 2 || !messages[0].EventTime.Equal(noon) || string(messages[1].Payload) != `{"eventID":"b"}` {
		t.Errorf("got %q and %v", nodetest.Texts(messages), err)
	}
}

func TestWhatAProviderWouldIgnoreIsRefused(t *testing.T) {
	aws := testserver.NewS3(t).Variables("CLOUDTRAIL_")
	aws["CLOUDTRAIL_PROVIDER"], aws["CLOUDTRAIL_BUCKET"] = "aws", "trail"
	for _, c := range []struct{ base, wrong variables }{
		{testserver.NewCloudTrail(t).Variables(), variables{"BUCKET": "trail", "DELETE": "true", "SECRET_KEY": "hunter2", "SHARDS": "2", "ENDPOINT": "nhn", "APPKEY": ""}},
		{aws, variables{"APPKEY": "hunter2", "EVENT_TYPE": "a", "RETRIES": "1", "CODEC": "line"}},
	} {
		for name, value := range c.wrong {
			all := maps.Clone(c.base)
			all["CLOUDTRAIL_"+name] = value
			_, err := (&node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(all, nil)}).NewFeed(Node)
			if len(config.Split(err)) != 1 || !strings.HasPrefix(err.Error(), "CLOUDTRAIL_"+name+": ") {
				t.Errorf("%s=%s gives %v", name, value, err)
			}
		}
	}
}
