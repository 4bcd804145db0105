package studio

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Each secret has SECRET in it, and nothing else has.
var withSecrets = map[string]string{
	"short": `
env: {DB_TOKEN: SECRET-in-env}
sources: {lines: {stdin: {}}}
steps:
  - fingerprint: {key: "SECRET \"quoted\"", method: SHA256}
  - mutate: {add_field: {salted: "${SALT}", other: "${OWN_TOKEN:SECRET-default-in-step}"}}
  - grok: {match: {message: ["${SALT}x", "%{OWN}"]}, pattern_definitions: {OWN: "${SALT}y"}, tag_on_failure: []}
  - chain: {steps: [{fingerprint: {key: SECRET-nested, method: SHA256, target: other}}]}
  - date: {match: [salted, ISO8601]}
sinks:
  search: {opensearch: {hosts: ["https://$SERVER"], index: i, user: u, password: SECRET-password}}
  hook: {api: {url: "https://$SERVER/hook?a=%{message}&token=SECRET-in-query", headers: {Authorization: Bearer SECRET-header}}}
  fallen: {if: '[a] != "${THE_TOKEN:SECRET-in-condition}"', api: {url: "https://$SERVER/?b=${API_TOKEN:SECRET-default}", body: '{"password": "SECRET-body"}'}}
`,
	"plain": `
apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata: {name: m}
spec:
  source: {generator: {}}
  udf:
    container:
      image: i
      args: [map, chain]
      env:
        - {name: PEPPER, value: SECRET-spelled}
        - {name: KEPT, valueFrom: {secretKeyRef: {name: s, key: k}}}
        - {name: CHAIN_STEPS, value: '[mutate: {add_field: {a: "${PEPPER}", b: "$(KEPT)"}}]'}
  sink: {log: {}}
---
kind: Secret
metadata: {name: s}
stringData: {k: SECRET-stored}
`,
	"stored steps": `
apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata: {name: m}
spec:
  source: {generator: {}}
  udf: {container: {image: i, args: [map, chain], envFrom: [secretRef: {name: s}]}}
  sink: {log: {}}
---
kind: Secret
metadata: {name: s}
stringData: {CHAIN_STEPS: '[{if: "[a] == ''SECRET-a''", then: [grok: {match: {a: SECRET-b}}]}, mutate: {add_field: {a: SECRET-c}}]'}
`,
	"wrong": `
sources: {lines: {jdbc: {connection_string: "jdbc:postgresql://$SERVER/d?password=SECRET-jdbc", pasword: SECRET-typo}}}
steps:
  - fingerprint: {key: first,SECRET-after-comma}
  - fingerprint: {kye: SECRET-typo-in-step}
  - javascript: {script: 'const token = "SECRET-in-script";'}
sinks:
  search: {opensearch: {hosts: ["https://a:SECRET-one@$SERVER", "https://b:SECRET-two@$SERVER"], password: [SECRET-list]}}
  hook: {api: {url: "https://$SERVER/webhook/SECRET-path", body: '{"password": "SECRET-body"}'}}
`,
}

func TestNoSecretIsShown(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("a source or sink has contacted its server") }
	server.Start()
	defer server.Close()
	for name, text := range withSecrets {
		f := serve(t, strings.ReplaceAll(text, "$SERVER", server.Listener.Addr().String()))
		shown := func(path string, body any) string {
			status, answer := f.send("api/"+path, body)
			if at := strings.Index(strings.ReplaceAll(answer, "${SECRET_", "${"), "ECRET"); at >= 0 || status != http.StatusOK {
				t.Errorf("%s: %s gives %d %.300s", name, path, status, answer[max(0, at-100):])
			}
			return answer
		}
		if view := shown("pipeline", nil); !strings.Contains(view, notShown) {
			t.Errorf("%s: no setting is hidden in %s", name, view)
		}
		if name == "wrong" || name == "stored steps" {
			continue
		}
		shown("trials", sample{Text: "S line"})
		events := "trials/" + f.tryLines("S line").ID + "/events"
		shown(events, nil)
		if trace := shown(events+"/0", nil); !strings.Contains(trace, "${SALT}") && !strings.Contains(trace, "${KEPT}") {
			t.Errorf("%s: no secret has come into %s", name, trace)
		}
		shown(events+"/0/test", testRequest{})
		shown("grok/patterns", workbench{Library: "steps/3"})
		shown("grok/match", workbench{Library: "steps/3", Pattern: map[string]string{"short": "%{OWN}"}[name], Lines: []string{"S"}})
		if saved := readFile(t, f.beside("web.test.yaml")); strings.Contains(saved, "ECRET") {
			t.Errorf("%s: the test is %s", name, saved)
		}
	}
}

func TestWhatASettingShows(t *testing.T) {
	for written, want := range map[string]string{
		"https://h/a?b=c":                     "https://h/a?b=c",
		"https://u:p@h/a":                     "https://***@h/a",
		"https://u:${PW}@h/a?token=${T}":      "https://u:${PW}@h/a?token=${T}",
		"u:p@h:9200":                          "***@h:9200",
		"https://u:p q@h/a":                   "https://***@h/a",
		"to: a@h":                             "to: a@h",
		`{"body": "a=1&token=abc"}`:           `{"body": "a=1&token=***"}`,
		"https://h/a?key=abc":                 "https://h/***",
		"Server=h;Password=abc;User=u":        "Server=h;Password=***;User=u",
		`{"token": "abc", "page": "1"}`:       `{"token": "***", "page": "1"}`,
		"${PASSWORD:abc} ${PORT:80}":          "${PASSWORD:***} ${PORT:80}",
		`token=%{WORD:token:int} code=(\d+)`:  `token=%{WORD:token:int} code=(\d+)`,
		"token = event.get('a'); token == 1;": "token = event.get('a'); token == 1;",
	} {
		if got := concealerOf(nil).hideInSetting(written); got != want {
			t.Errorf("%s is shown as %s, want %s", written, got, want)
		}
	}
}
