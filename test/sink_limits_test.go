package test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	apisink "github.com/numastash/numastash/plugins/sink/api"
	filesink "github.com/numastash/numastash/plugins/sink/file"
	hbasesink "github.com/numastash/numastash/plugins/sink/hbase"
	jdbcsink "github.com/numastash/numastash/plugins/sink/jdbc"
	kafkasink "github.com/numastash/numastash/plugins/sink/kafka"
	rocketmqsink "github.com/numastash/numastash/plugins/sink/rocketmq"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestSinksReadNoFieldsOfAnObjectPastTheLimits(t *testing.T) {
	t.Parallel()
	type options = map[string]string
	db := testserver.NewSQL(t, testserver.SQLite)
	db.Exec("CREATE TABLE t (message TEXT)")
	hbase, broker, dir := testserver.NewHBase(t), testserver.NewKafka(t), t.TempDir()
	service := new(testserver.Gate).Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	topic, rocket := broker.NewTopic(1), testserver.NewRocketMQ(t, 1)
	for name, c := range map[string]struct {
		sink    *node.Definition
		options options
		want    string
	}{
		"a table":        {jdbcsink.Node, options{"CONNECTION_STRING": db.URL, "TABLE": "t", "COLUMNS": "{message: message}"}, "rejected"},
		"cells":          {hbasesink.Node, options{"ENDPOINT": hbase.URL, "TABLE": hbase.Table, "ROW_KEY": "%{+yyyy}", "COLUMNS": `{"d:m": message}`}, "rejected"},
		"a Kafka key":    {kafkasink.Node, options{"BROKERS": broker.Brokers, "TOPIC": topic, "MESSAGE_KEY": "%{message}"}, "rejected"},
		"a RocketMQ key": {rocketmqsink.Node, testkit.RocketEnv(rocket, "", "MESSAGE_KEY", "%{message}"), "rejected"},
		"a URL":          {apisink.Node, options{"URL": service + "?q=%{message}"}, "rejected"},
		"a body":         {apisink.Node, options{"URL": service, "BODY": "[%{message}]"}, "rejected"},
		"a path":         {filesink.Node, options{"PATH": dir + "/%{message}"}, "rejected"},
		"a format":       {filesink.Node, options{"PATH": dir + "/lines", "CODEC": "line", "FORMAT": "%{message}"}, "rejected"},
		"a whole record": {kafkasink.Node, options{"BROKERS": broker.Brokers, "TOPIC": topic}, "stored"},
		"a dead letter":  {filesink.Node, options{"PATH": dir + "/%{+yyyy}"}, "stored"},
	} {
		sink, err := nodetest.NewWriter(t, c.sink, c.options, options{"$NUMASTASH_MAX_DEPTH": "3"})
		testkit.Check(t, err)
		got, reason := nodetest.Answers(t, sink, `{"message":"a","deep":[[[[[1]]]]]}`, `{"message":"b"}`)
		if got != c.want+" stored" || c.want == "rejected" && !strings.Contains(reason, "nest") {
			t.Errorf("%s: %s: %s", name, got, reason)
		}
	}
}
