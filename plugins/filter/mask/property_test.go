package mask_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/plugins/filter/chain"
)

const key = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

// In each event § stands for the secret, which is the value of ssn, or would be after parsing.
var (
	events = []string{
		`{"ssn":"§","id":7}`,
		`{"SSN":"§","note":"see §","list":[{"copy":"x§x"}],"§":1}`,
		`{"Ssn":["§",null],"message":"ssn=§ at=never"}`,
		`{"ssn":{"inner":"§"},"message":"{\"ssn\":\"§\"}"}`,
		`{"message":"ssn=§ at=never n=x"}`,
		`{"message":"{\"ssn\":\"§\",\"at\":\"never\"}"}`,
		`{"message":"Lee,§"}`,
		`{"message":"Lee, Ann,§"}`,
		`{"message":"Lee,§,§"}`,
		`{"ssn":"","message":"§","tags":["_csvparsefailure"]}`,
		`{"ssn":"","message":"§","tags":["_groktimeout"]}`,
		`{"snn":"§"}`,
		`{"ssn":"§"`,
		`[{"ssn":"§"}]`,
		`ssn=§`,
		`§`,
		`{"ssn":"§","deep":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}",
	}
	others = []string{
		`{grok: {match: {message: "^ssn=%{NOTSPACE:ssn} "}}}`,
		`{grok: {match: {message: "^ssn=%{NOTSPACE:ssn} .* n=%{NOTSPACE:n:int}"}, remove_field: [message], tag_on_failure: []}}`,
		`{csv: {columns: [name, ssn]}}`,
		`{json: {}}`,
		`{json: {source: ssn, tag_on_failure: [odd]}}`,
		`{kv: {}}`,
		`{dissect: {mapping: {message: "ssn=%{ssn} %{rest}"}}}`,
		`{date: {match: [ssn, ISO8601]}}`,
		`{date: {match: [message, ISO8601]}}`,
		`{mutate: {convert: {ssn: integer}}}`,
		`{mutate: {copy: {ssn: "[@metadata][copy]"}, add_tag: ["%{ssn}"], add_field: {"by_%{ssn}": "%{message}"}}}`,
		`{key: {fields: [ssn]}}`,
		`{jq: {expression: 'error(tojson)'}}`,
		`{jq: {expression: '.ssn |= tonumber'}}`,
		`{jq: {expression: 'debug | ., .'}}`,
		`{javascript: {script: 'throw new Error(JSON.stringify(dataList))'}}`,
		`{javascript: {script: 'log.debug(dataList); dataList'}}`,
		`{if: "[ssn] > 5", then: [{mutate: {add_tag: [big]}}]}`,
	}
	maskers = []string{
		`{mask: {key: "${KEY}", fields: {ssn: redact}}}`,
		`{mask: {key: "${KEY}", fields: {ssn: hash, other: {optional: true}}}}`,
		`{mask: {key: "${KEY}", fields: {ssn: {keep_last: 2}}, tag_on_failure: [unmasked]}}`,
		`{cipher: {key: "${KEY}", mode: encrypt, source: ssn}}`,
		`{cipher: {key: "${KEY}", mode: encrypt, source: ssn, target: hidden, remove_field: [ssn], algorithm: aes-256-gcm}}`,
		`{if: "[ssn] > 5", then: [{mask: {key: "${KEY}", fields: {ssn: redact}}}], else: [{cipher: {key: "${KEY}", mode: encrypt, source: ssn}}]}`,
	}
)

func TestASecretNeverLeavesAndNoEventIsLost(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 6))
	pick := func(from []string, count int) (picked []string) {
		for range count {
			picked = append(picked, from[random.IntN(len(from))])
		}
		return picked
	}
	var masked, sealed int
	for range 400 {
		steps := slices.Concat(pick(others, random.IntN(4)), pick(maskers, 1), pick(others, random.IntN(3)))
		mapper, log := newChain(t, steps, pick([]string{"tag", "tag", "stop"}, 1)[0])
		for _, shape := range pick(events, 12) {
			core := fmt.Sprintf("q%xz", random.Uint64())
			secret := fmt.Sprintf(pick([]string{"%s", "%s@example.com", "é/%s", "%s" + strings.Repeat("y", 120)}, 1)[0], core)
			in := event.Message{Payload: []byte(strings.ReplaceAll(shape, "§", secret))}
			switch random.IntN(12) {
			case 0:
				in.Keys, in.Metadata = []string{secret}, fmt.Appendf(nil, `{"line":%q,"error":"earlier: \"%.12s"}`, secret, secret)
			case 1:
				in.SourceTags = []string{event.SourceFailure, event.FailureLabel}
			case 2:
				in = parts.Split(nil, in, parts.MinLimit)[0]
			}
			if checkSecret(t, mapper, log, in, core[:9]) {
				sealed++
			} else {
				masked++
			}
			if t.Failed() {
				t.Fatalf("that was %s through %s", in.Payload, steps)
			}
		}
	}
	if masked < 500 || sealed < 500 {
		t.Errorf("%d events were masked and %d sealed, which tests too little of one", masked, sealed)
	}
}

func TestPythonNeitherPrintsNorRaisesASecret(t *testing.T) {
	mapper, log := newChain(t, []string{`{python: {format: json, script: "print(inputData); raise ValueError(inputData)"}}`, maskers[0]}, "tag")
	if !checkSecret(t, mapper, log, event.Message{Payload: []byte(`{"ssn":"hush-hush"}`)}, "hush") {
		t.Error("the event is not sealed")
	}
}

func newChain(t *testing.T, steps []string, onFailure string) (*node.Mapper, *syncBuffer) {
	log := new(syncBuffer)
	variables := map[string]string{"CHAIN_STEPS": "[" + strings.Join(steps, ",") + "]", "CHAIN_ON_FAILURE": onFailure, "KEY": key}
	host := node.Host{Variables: config.NewVariables(variables, nil), Catalog: plugins.Catalog(), Log: slog.New(slog.NewTextHandler(log, nil))}
	mapper, err := host.NewMapper(chain.Node)
	if errors.Is(err, node.ErrNotHere) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return mapper, log
}

func checkSecret(t *testing.T, mapper *node.Mapper, log *syncBuffer, in event.Message, secret string) (isSealed bool) {
	outputs, _, err := mapper.Map(t.Context(), []event.Message{in})
	if err != nil || len(outputs) == 0 {
		t.Errorf("the event is gone: %v", err)
	}
	for _, out := range outputs {
		all := fmt.Sprintf("%s %s %s %s %s", out.Payload, out.Metadata, out.Keys, out.Tags, log)
		if strings.Contains(all, secret) || strings.Contains(all, base64.StdEncoding.EncodeToString(in.Payload)) {
			t.Errorf("the secret is in %s", all)
		}
		contents := nodetest.Unseal(t, mapper, out.Payload)
		if isSealed = contents != nil; isSealed && (!bytes.Equal(contents.Payload, in.Payload) || !out.Failed() || len(outputs) > 1) {
			t.Errorf("%s holds %s", all, contents.Payload)
		} else if !isSealed && parts.Is(in.Payload) {
			t.Errorf("a part is not sealed: %s", all)
		}
	}
	return isSealed
}

// syncBuffer takes what a script's process prints, too.
type syncBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text = append(b.text, p...)
	return len(p), nil
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.text)
}
