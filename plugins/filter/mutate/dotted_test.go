package mutate_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/mutate"
)

func TestTheLogSaysOnceThatADotMissedANestedField(t *testing.T) {
	for option, value := range map[string]string{
		"CONVERT": "{http.status: integer}", "RENAME": "{http.status: a}", "REMOVE_FIELD": "http.status", "ADD_TAG": "['%{http.status}']",
	} {
		var log bytes.Buffer
		host := node.Host{Variables: config.NewVariables(map[string]string{"MUTATE_" + option: value}, nil), Log: slog.New(slog.NewTextHandler(&log, nil))}
		mapper, err := host.NewMapper(mutate.Node)
		if err != nil {
			t.Fatal(err)
		}
		if nodetest.Map(t, mapper, `{"http.status":"1","http":{"status":"2"}}`, `{"http":{}}`); log.Len() > 0 {
			t.Errorf("%s logs %s", option, &log)
		}
		nodetest.Map(t, mapper, `{"http":{"status":"500"}}`, `{"http":{"status":"500"}}`)
		if strings.Count(log.String(), "write=[http][status]") != 1 {
			t.Errorf("%s logs %q", option, &log)
		}
	}
}
