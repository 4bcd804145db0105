package cipher_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/cipher"
	csvfilter "github.com/numastash/numastash/plugins/filter/csv"
	"github.com/numastash/numastash/plugins/filter/date"
	"github.com/numastash/numastash/plugins/filter/dissect"
	"github.com/numastash/numastash/plugins/filter/grok"
	jsonfilter "github.com/numastash/numastash/plugins/filter/json"
	"github.com/numastash/numastash/plugins/filter/kv"
	"github.com/numastash/numastash/plugins/filter/mask"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", cipher.Node, date.Node, csvfilter.Node)
}

const localKey = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="

func TestAChainFailsClosed(t *testing.T) {
	const step = `{cipher: {mode: encrypt, source: pin, key: "` + localKey + `"}}`
	deep := `{"pin":"hush","a":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}"
	for name, in := range map[string]event.Message{
		"deep":                   {Payload: []byte(deep)},
		"deep for the json step": {Payload: []byte(`{"message":` + strconv.Quote(deep) + "}")},
		"unparsed":               {Payload: []byte(`{"message":"n\":\"hush\"}"}`), SourceTags: []string{event.JSONParseFailure, event.FailureLabel}},
		"a source's report":      {Payload: []byte(`{"message":"hush"}`), SourceTags: []string{event.SourceFailure, event.FailureLabel}},
		"a condition that fails": {Payload: []byte(`{"pin":"hush","n":{}}`)},
	} {
		steps := `[{json: {}}, {if: "[n] and [n] > 1", then: [` + step + `]}, {if: "[pin]", then: [` + step + `]}]`
		mapper := nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": steps}, cipher.Node, jsonfilter.Node)
		out, _, err := mapper.Map(t.Context(), []event.Message{in})
		if err != nil || len(out) != 1 || !out[0].Failed() || strings.Contains(string(out[0].Payload)+string(out[0].Metadata), "hush") {
			t.Errorf("%s gives %s, %v", name, nodetest.Payloads(out), err)
		}
	}
}

func TestSeveralFieldsComeBackWhole(t *testing.T) {
	step := func(mode, source string) string {
		return `{cipher: {mode: ` + mode + `, source: ` + source + `, key: "` + localKey + `"}}`
	}
	for _, c := range []struct{ between, in, want string }{
		{"", `{"a":"1 Main Street","b":"1 Main Street","copy":"1 Main Street"}`, `{"a":"1 Main Street","b":"1 Main Street","copy":"***"}`},
		{"", `{"a":"ann@example.com","b":"joann@example.com"}`, `{"a":"ann@example.com","b":"joann@example.com"}`},
		{"", `{"a":5551234,"b":{"phones":[5551234]}}`, `{"a":"5551234","b":"{\"phones\":[5551234]}"}`},
		{step("encrypt", "c") + ",", `{"a":"ann","b":"ann, bob","c":"bob"}`, `"b":"ann, bob"`},
		{`{mask: {fields: {c: redact}}},`, `{"a":"ann","b":"ann, bob","c":"bob"}`, `{"a":"ann","b":"ann, ***","c":"***"}`},
	} {
		steps := "[" + step("encrypt", "a") + "," + c.between + step("encrypt", "b") + "," + step("decrypt", "a") + "," + step("decrypt", "b") + "]"
		mapper := nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": steps}, cipher.Node, mask.Node)
		out, _, err := mapper.Map(t.Context(), []event.Message{{Payload: []byte(c.in)}})
		if err != nil || len(out) != 1 || !strings.Contains(string(out[0].Payload), c.want) {
			t.Errorf("%s gives %s, %v; want %s", c.in, nodetest.Payloads(out), err, c.want)
		}
	}
}

func TestAfterAnotherFilterFails(t *testing.T) {
	const step = `{cipher: {mode: encrypt, source: pin, optional: true, target: encrypted, remove_field: [pin, message], key: "` + localKey + `"}}`
	const guarded = `{if: "[pin] or [PIN]", then: [` + step + `]}`
	for _, c := range []struct{ before, in, want string }{
		{`{csv: {columns: [id, pin]}}`, `"2"x,hush`, `{"sealed":`},
		{`{grok: {match: {message: "^%{INT:pin}$"}}}`, `hush`, `{"sealed":`},
		{`{grok: {match: {message: "^%{INT:pin}$"}, tag_on_failure: odd}}`, `hush`, `{"sealed":`},
		{`{grok: {match: {message: "^%{INT:pin}$"}, tag_on_failure: []}}`, `hush`, `{"sealed":`},
		{`{dissect: {mapping: {message: "%{id}|%{pin}"}}}`, `hush`, `{"sealed":`},
		{`{kv: {}}`, `{"message":["pin=hush",1]}`, `{"sealed":`},
		{`{date: {match: [at, ISO8601]}}`, `{"at":"never"}`, `{"at":"never",`},
		{`{kv: {}}`, `{"id":1,"message":"pin=hush","tags":["_grokparsefailure"]}`, `{"sealed":`},
		{`{csv: {columns: [name, pin]}}`, `Lee, Ann,hush`, `{"sealed":`},
		{`{kv: {}}`, `{"id":1,"message":"PIN=hush"}`, `{"id":1,`},
	} {
		for _, last := range []string{step, guarded} {
			variables := map[string]string{"CHAIN_STEPS": "[" + c.before + "," + last + "]"}
			mapper := nodetest.Mapper(t, chain.Node, variables, cipher.Node, csvfilter.Node, grok.Node, dissect.Node, kv.Node, date.Node)
			got := nodetest.Payloads(nodetest.Map(t, mapper, c.in))
			if len(got) != 1 || !strings.HasPrefix(got[0], c.want) || strings.Contains(got[0], "hush") {
				t.Errorf("%s gives %s", variables, got)
			}
		}
	}
}

// keyManager answers once it has failed so often. It returns the settings that reach it.
func keyManager(t *testing.T, failures int32, calls *atomic.Int32) map[string]string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/oauth2/token/create":
			fmt.Fprint(w, `{"access_token":"the-token","expires_in":600}`)
		case calls.Add(1) <= failures:
			w.WriteHeader(http.StatusBadGateway)
		case r.RequestURI != "/keymanager/v1.3/appkey/hush-appkey/symmetric-keys/k1/symmetric-key?keyVersion=1" || r.Header.Get("X-NHN-Authorization") != "Bearer the-token":
			fmt.Fprintf(w, `{"header":{"isSuccessful":false,"resultCode":-1,"resultMessage":"Invalid Key ID in %s"}}`, r.URL.Path)
		default:
			key, _ := base64.StdEncoding.DecodeString(localKey)
			fmt.Fprintf(w, `{"header":{"isSuccessful":true},"body":{"keyVersion":1,"symmetricKey":%q}}`, strings.ReplaceAll(fmt.Sprintf("% #x", key), " ", ", "))
		}
	}))
	t.Cleanup(server.Close)
	return map[string]string{
		"CIPHER_MODE": "encrypt", "CIPHER_ENDPOINT": server.URL, "CIPHER_TOKEN_ENDPOINT": server.URL, "CIPHER_APPKEY": "hush-appkey",
		"CIPHER_KEY_ID": "k1", "CIPHER_KEY_VERSION": "1", "CIPHER_ACCESS_KEY_ID": "the-id", "CIPHER_SECRET_ACCESS_KEY": "hush-secret",
	}
}

func TestDataFlowExampleAfterAnOutage(t *testing.T) {
	for algorithm, shape := range map[string]string{"aes-256-cbc": "{64}", "aes-256-gcm": "{66}=="} {
		var calls atomic.Int32
		variables := keyManager(t, 2, &calls)
		variables["CIPHER_TARGET"], variables["CIPHER_ALGORITHM"] = "encrypted_message", algorithm
		mapper := nodetest.Mapper(t, cipher.Node, variables)
		if calls.Load() != 0 {
			t.Error("the constructor fetched the key")
		}
		const in = `{"message":"this is plain message"}`
		got := nodetest.Payloads(nodetest.Map(t, mapper, in, in))
		want := regexp.MustCompile(`^{"message":"this is plain message","encrypted_message":"[A-Za-z0-9+/]` + shape + `"}$`)
		if !want.MatchString(got[0]) || got[0] == got[1] || calls.Load() != 3 {
			t.Errorf("%s gives %s after %d calls", algorithm, got, calls.Load())
		}
		back := nodetest.Mapper(t, cipher.Node, map[string]string{"CIPHER_MODE": "decrypt", "CIPHER_KEY": localKey, "CIPHER_SOURCE": "encrypted_message", "CIPHER_ALGORITHM": algorithm})
		if got := nodetest.Payloads(nodetest.Map(t, back, got[0]))[0]; !strings.HasSuffix(got, `"encrypted_message":"this is plain message"}`) {
			t.Errorf("%s comes back as %s", algorithm, got)
		}
	}
}

func TestWithoutAKeyNothingPlainGoesOn(t *testing.T) {
	variables := keyManager(t, 0, new(atomic.Int32))
	variables["CIPHER_KEY_ID"] = "other"
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if out, _, err := nodetest.Mapper(t, cipher.Node, variables).Map(ctx, nodetest.Messages("hush")); len(out) != 0 || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an event that should wait gives %v, %v", out, err)
	}
	variables["CIPHER_MODE"], variables["CIPHER_KEY_TIMEOUT"] = "decrypt", "30ms"
	out := nodetest.Map(t, nodetest.Mapper(t, cipher.Node, variables), "AAAA")
	if reason := out[0].Reason(); !strings.Contains(reason, "Invalid Key ID") || strings.Contains(reason, "hush") {
		t.Errorf("got %s: %s", out[0].Payload, reason)
	}
}

func TestTheManagersKeySeals(t *testing.T) {
	variables := keyManager(t, 1, new(atomic.Int32))
	variables["CIPHER_SOURCE"] = "pin"
	out := nodetest.Map(t, nodetest.Mapper(t, cipher.Node, variables), "hush")
	local := nodetest.Mapper(t, cipher.Node, map[string]string{"CIPHER_MODE": "encrypt", "CIPHER_KEY": localKey})
	if contents := nodetest.Unseal(t, local, out[0].Payload); contents == nil || string(contents.Payload) != "hush" {
		t.Errorf("got %s", out[0].Payload)
	}
}
