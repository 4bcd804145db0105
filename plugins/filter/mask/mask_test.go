package mask_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/mask"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", mask.Node)
}

func TestNoPlainValueLeavesAChain(t *testing.T) {
	const hide = ", {mask: {fields: {pin: redact, other: {optional: true}}}}]"
	for steps, keepsTheRest := range map[string]bool{
		"[{mutate: {convert: {pin: integer}}}" + hide:                             true,
		"[{date: {match: [pin, ISO8601]}}" + hide:                                 true,
		"[{fill: {fields: {x: {formula: pin + 1}}}}" + hide:                       true,
		"[{quality: {rules: [{field: pin, format: email}]}}" + hide:               true,
		"[{if: '[pin] > 5', then: [{drop: {}}]}" + hide:                           true,
		"[{if: '[pin] > 5', then: [{mask: {fields: {pin: redact}}}]}]":            false,
		"[{json: {source: pin}}" + hide:                                           false,
		"[{rename: {source: pin, target: raw}}, {json: {source: raw}}" + hide:     false,
		"[{jq: {expression: '.pin | tonumber'}}" + hide:                           false,
		"[{jq: {expression: 'error(.pin)'}}" + hide:                               false,
		"[{javascript: {script: 'throw new Error(dataList[0].pin)'}}" + hide:      false,
		"[{key: {fields: [absent]}}, {mask: {fields: {pin: redact, x: redact}}}]": true,
	} {
		var log strings.Builder
		host := node.Host{
			Variables: config.NewVariables(map[string]string{"CHAIN_STEPS": steps}, nil), Catalog: plugins.Catalog(),
			Log: slog.New(slog.NewTextHandler(&log, nil)),
		}
		mapper, err := host.NewMapper(chain.Node)
		if err != nil {
			t.Fatal(err)
		}
		out := nodetest.Map(t, mapper, `{"pin":"s3cret","id":7}`)[0]
		if all := fmt.Sprintf("%s %s %s", out.Payload, out.Metadata, &log); strings.Contains(all, "s3cret") || strings.Contains(all, `"id":7`) != keepsTheRest || !out.Failed() {
			t.Errorf("%s gives %s", steps, all)
		}
	}
}

func TestAnEarlierVertexsReasonLosesItsQuotes(t *testing.T) {
	mapper := nodetest.Mapper(t, mask.Node, map[string]string{"MASK_FIELDS": "{pin: redact}"})
	out, _, err := mapper.Map(t.Context(), []event.Message{{Payload: []byte(`{"pin":"s3cret"}`), Metadata: []byte(`{"error":"convert: \"s3cret\" is no integer"}`)}})
	if err != nil || out[0].Reason() != `convert: "…" is no integer` {
		t.Errorf("got %s, %v", out[0].Metadata, err)
	}
}
