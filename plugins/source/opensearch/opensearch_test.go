package opensearch_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/opensearch"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

type options = map[string]string

func TestMain(m *testing.M) { testkit.Main(m, opensearch.Node) }

func variables(server *testserver.OpenSearch, more options) options {
	all := options{"OPENSEARCH_HOSTS": server.URL, "OPENSEARCH_INDEX": server.Index}
	for name, value := range more {
		if !strings.HasPrefix(name, "STATE_") && !strings.HasPrefix(name, "NUMASTASH_") {
			name = "OPENSEARCH_" + name
		}
		all[name] = value
	}
	return all
}

func start(t *testing.T, server *testserver.OpenSearch, more options) *nodetest.Source {
	return nodetest.StartSource(t, opensearch.Node, variables(server, more))
}

func read(t *testing.T, server *testserver.OpenSearch, more options) []event.Message {
	t.Helper()
	messages, err := start(t, server, more).All()
	testkit.Check(t, err)
	return messages
}

// filled returns a server with numbered documents in three shards.
func filled(t *testing.T, count int) *testserver.OpenSearch {
	server := testserver.NewOpenSearch(t)
	server.Create(3)
	var documents []string
	for n := range count {
		documents = append(documents, fmt.Sprintf(`{"message":"%d","n":%d}`, n, n))
	}
	server.Add(documents...)
	return server
}

func TestSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server, n := testserver.NewOpenSearch(t), 0
		server.Create(1)
		return conformance.Origin{
			Command: testkit.Command("source opensearch", variables(server, options{"TRACKING_FIELD": "n", "TRACKING_DELAY": "0", "SCHEDULE": "50ms"})),
			Add: func(records []string) {
				var documents []string
				for _, record := range records {
					n++
					documents = append(documents, fmt.Sprintf(`{"message":%q,"n":%d}`, record, n))
				}
				server.Add(documents...)
			},
			Outage: &server.Gate, GivesIDs: true,
		}
	})
}

func TestASearchGoesOnWhereItWasStopped(t *testing.T) {
	const count = 20_000
	server, settings := filled(t, count), options{"SIZE": "100", "STATE_URL": "file://" + t.TempDir()}
	source := start(t, server, settings)
	before, err := source.Take(count/2, time.Minute)
	testkit.Check(t, err)
	testkit.Check(t, source.Close())
	server.DownAfter(20_000) // and a page is lost on the way
	time.AfterFunc(time.Second, func() { server.SetDown(false) })
	after := read(t, server, settings)
	ids := map[event.ID]string{}
	for _, m := range append(before, after...) {
		ids[m.ID] = string(m.Payload)
	}
	texts := nodetest.Texts(append(before, after...))
	slices.Sort(texts)
	// Each shard may have a document with the last number that was acknowledged.
	if len(ids) != count || len(slices.Compact(texts)) != count || len(after) > count/2+100+2*3 {
		t.Errorf("%d and %d events have %d ids", len(before), len(after), len(ids))
	}
	settings["NUMASTASH_NOW"] = "2100-01-01T00:00:00Z"
	testkit.Equal(t, "a later run's events", len(read(t, server, settings)), count)
}

func TestAScheduleReadsAllAgainAsNewEvents(t *testing.T) {
	messages, err := start(t, filled(t, 1), options{"SCHEDULE": "10ms"}).Take(2, time.Minute)
	if err != nil || !slices.Equal(nodetest.Texts(messages), []string{"0", "0"}) || messages[0].ID == messages[1].ID {
		t.Error(messages, err)
	}
}

func TestADocumentThatAppearsLateIsRead(t *testing.T) {
	server := filled(t, 1)
	server.Add(`{"message":"high","n":9}`)
	source := start(t, server, options{"TRACKING_FIELD": "n", "TRACKING_DELAY": "6s"})
	early, _ := source.Take(1, 500*time.Millisecond)
	server.Add(`{"message":"late","n":5}`)
	messages, err := source.All()
	if texts := nodetest.Texts(append(early, messages...)); err != nil || !slices.Equal(texts, []string{"0", "late", "high"}) {
		t.Error(texts, err)
	}
}

func TestPagesShrinkToFitTheLimit(t *testing.T) {
	server := filled(t, 200)
	testkit.Equal(t, "events", len(read(t, server, options{"NUMASTASH_MAX_RECORD_BYTES": "5000"})), 200)
	if _, err := start(t, server, options{"NUMASTASH_MAX_RECORD_BYTES": "50", "SIZE": "2"}).All(); !strings.Contains(fmt.Sprint(err), "a page of one document") {
		t.Error(err)
	}
}

func TestTheShapeOfAnEvent(t *testing.T) {
	server := filled(t, 1)
	const document = `{"message":"0","n":0}`
	for want, settings := range map[string]options{
		document + " ":                     {},
		document + ` {"_index":"<index>"}`: {"DOCINFO": "true"},
		document + ` {"input":{"opensearch":{"_index":"<index>"}}}`: {"DOCINFO": "true", "NUMASTASH_ECS_COMPATIBILITY": "v8"},
		`{"a":{"b":` + document + `},"from":{"_index":"<index>"}} `: {"DOCINFO": "true", "TARGET": "[a][b]", "DOCINFO_TARGET": "from"},
	} {
		settings["DOCINFO_FIELDS"] = "[_index, _routing]" // the document has no routing
		m := read(t, server, settings)[0]
		testkit.Equal(t, "the event", string(m.Payload)+" "+string(m.Metadata), strings.ReplaceAll(want, "<index>", server.Index))
	}
	if m := read(t, server, options{"DOCINFO": "true", "DOCINFO_TARGET": "n", "TYPE": "t"})[0]; !m.Failed() || !strings.Contains(m.Reason(), "cannot set") {
		t.Errorf("%s has the tags %v", m.Payload, m.SourceTags)
	}
}

func TestAPageThatLacksHitsIsAnError(t *testing.T) {
	for want, reply := range map[string]string{
		"not all shards have answered: broken": `{"_shards":{"total":2,"successful":1,"failed":1,"failures":[{"reason":{"type":"broken"}}]},"hits":{"hits":[]}}`,
		"not all shards":                       `{"timed_out":true,"hits":{"total":{"value":0},"hits":[]}}`,
		"after 0 of its 7 hits":                `{"hits":{"total":{"value":7},"hits":[]}}`,
		"not that of a search":                 `<html>Log in`,
	} {
		url := new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
		_, err := nodetest.StartSource(t, opensearch.Elasticsearch, options{"ELASTICSEARCH_HOSTS": url, "ELASTICSEARCH_GIVE_UP_AFTER": "1ms"}).All()
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestQueriesOnARealServer(t *testing.T) {
	testserver.RealOpenSearch(t)
	server := filled(t, 50)
	for want, settings := range map[string]options{
		"47 48 49": {"QUERY": `{query: {range: {n: {gte: 47}}}}`, "TRACKING_FIELD": "n", "TRACKING_DELAY": "0", "INDEX": server.Index + "*,absent*"},
		"2 1 0":    {"QUERY": `{"query": {"range": {"n": {"lt": 3}}}, "sort": [{"n": "desc"}]}`, "SIZE": "2"},
		`{"n":7}`:  {"QUERY": `{"query": {"term": {"n": 7}}, "_source": ["n"]}`},
		"":         {"INDEX": "absent*"},
	} {
		testkit.Equal(t, "events", strings.Join(nodetest.Texts(read(t, server, settings)), " "), want)
	}
	for want, settings := range map[string]options{
		"index_not_found_exception": {"INDEX": "absent"},
		"unknown query [nothing]":   {"QUERY": `{"query": {"nothing": {}}}`},
		"no document has the field": {"TRACKING_FIELD": "typo"},
		"non-numeric field":         {"TRACKING_FIELD": "message.keyword"},
	} {
		_, err := start(t, server, settings).All()
		if connectErr := start(t, server, settings).Connect(t.Context()); !strings.Contains(fmt.Sprint(err), want) || connectErr == nil {
			t.Errorf("got %v and %v, want %s", err, connectErr, want)
		}
	}
}

func TestDatesAreTrackedOnARealServer(t *testing.T) {
	for mapping, times := range map[string][3]string{
		`{"type":"date_nanos"}`:                 {"2026-01-01T00:00:00.000000001Z", "2026-01-01T00:00:00.000999999Z", "2026-01-01T00:00:00.001Z"},
		`{"type":"date","format":"dd/MM/yyyy"}`: {"31/12/1969", "01/02/2026", "02/02/2026"},
	} {
		server := testserver.RealOpenSearch(t)
		server.Call(http.MethodPut, "/<index>", `{"mappings":{"properties":{"at":`+mapping+`}}}`)
		settings := options{"TRACKING_FIELD": "at", "TRACKING_DELAY": "0", "STATE_URL": "file://" + t.TempDir()}
		for _, added := range [][]string{times[:2], times[2:]} {
			for _, at := range added {
				server.Add(fmt.Sprintf(`{"message":%q,"at":%q}`, at, at))
			}
			testkit.Equal(t, mapping, nodetest.Texts(read(t, server, settings)), added)
		}
	}
}
