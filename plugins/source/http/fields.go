package http

import (
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
)

type fieldSettings struct {
	RemoteHostTargetField     event.Ref `desc:"The field for the sender's address. The default is host, or [host][ip] under the Elastic Common Schema."`
	RequestHeadersTargetField event.Ref `desc:"The field for the request's headers. The default is headers, or [@metadata][input][http][request][headers] under the Elastic Common Schema."`
	node.ECS
}

// fields says where an event is told of its request.
type fields struct {
	sender, headers event.Ref
	usesECS         bool
	secrets         secretNames
}

func newFields(s fieldSettings, setup *node.Setup) *fields {
	f := &fields{sender: event.Path("host"), headers: event.Path("headers")}
	if s.UsesECS(setup) {
		f = &fields{sender: event.Path("host", "ip"), headers: event.Path("@metadata", "input", "http", "request", "headers"), usesECS: true}
	}
	if !s.RemoteHostTargetField.IsZero() {
		f.sender = s.RemoteHostTargetField
	}
	if !s.RequestHeadersTargetField.IsZero() {
		f.headers = s.RequestHeadersTargetField
	}
	return f
}

var (
	renamedHeaders = map[string]string{"Accept": "http_accept", "User-Agent": "http_user_agent"}

	versionField, methodField = event.Path("http", "version"), event.Path("http", "method")
	lengthField, typeField    = event.Path("http", "request", "body", "bytes"), event.Path("http", "request", "mime_type")
	agentField, pathField     = event.Path("user_agent", "original"), event.Path("url", "path")
	domainField, portField    = event.Path("url", "domain"), event.Path("url", "port")
)

// of returns the function that writes a request's fields into each of its events.
func (f *fields) of(r *http.Request, sender listen.Sender) func(*event.Event) {
	path := f.maskQuery(r.URL.RequestURI())
	headers, describe := f.headersAsJSON(r, path), func(*event.Event) {}
	if f.usesECS {
		describe = ecsFieldsOf(r, path)
	}
	return func(e *event.Event) {
		describe(e)
		parsed, _ := e.ParseBytes(headers) // it is flat, and MaxHeaderBytes keeps it short
		listen.SetDefault(e, f.headers, parsed)
		listen.SetDefault(e, f.sender, e.NewString(sender.IP))
	}
}

func ecsFieldsOf(r *http.Request, path string) func(*event.Event) {
	domain, portText, err := net.SplitHostPort(r.Host)
	if err != nil {
		domain = r.Host
	}
	port, _ := strconv.ParseInt(portText, 10, 32)
	texts := []struct {
		field event.Ref
		text  string
	}{
		{versionField, r.Proto}, {agentField, r.UserAgent()}, {domainField, domain}, {methodField, r.Method}, {pathField, path},
		{lengthField, r.Header.Get("Content-Length")}, {typeField, r.Header.Get("Content-Type")},
	}
	return func(e *event.Event) {
		for _, t := range texts {
			if t.text != "" {
				listen.SetDefault(e, t.field, e.NewString(t.text))
			}
		}
		if port != 0 {
			listen.SetDefault(e, portField, e.NewInt(port))
		}
	}
}

// headersAsJSON names the headers as Logstash does, and leaves out those that hold credentials.
func (f *fields) headersAsJSON(r *http.Request, path string) []byte {
	headers := make(map[string]string, len(r.Header)+4)
	for name, values := range r.Header {
		if f.secrets.has(name) {
			continue
		}
		key, isRenamed := renamedHeaders[name]
		if !isRenamed {
			key = strings.ReplaceAll(strings.ToLower(name), "-", "_")
		}
		headers[key] = f.maskQuery(strings.Join(values, ", ")) // proxies repeat the URL in headers of their own
	}
	headers["http_host"], headers["http_version"], headers["request_method"], headers["request_path"] = r.Host, r.Proto, r.Method, path
	object := make([]byte, 0, 512)
	for _, key := range slices.Sorted(maps.Keys(headers)) {
		object = append(event.AppendQuoted(append(object, ','), key), ':')
		object = event.AppendQuoted(object, headers[key])
	}
	object[0] = '{'
	return append(object, '}')
}

// maskQuery hides the values of a URL's parameters that hold credentials.
func (f *fields) maskQuery(address string) string {
	path, query, hasQuery := strings.Cut(address, "?")
	if !hasQuery {
		return address
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		written, _, hasValue := strings.Cut(parameter, "=")
		if name, err := url.QueryUnescape(written); hasValue && (err != nil || f.secrets.has(name) || f.secrets.has(name+"=")) {
			parameters[i] = written + "=***"
		}
	}
	return path + "?" + strings.Join(parameters, "&")
}

// secretNames remembers which names suggest a secret, since finding that out takes longer than the rest of a small request.
type secretNames struct {
	mu    sync.Mutex
	known map[string]bool
}

// Proxies pass a login on under such names.
var loginName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)authentic|jwt|oidc|session`) })

func (s *secretNames) has(name string) bool {
	const mostNames, longestName = 1000, 100
	if len(name) > longestName {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	isSecret, isKnown := s.known[name]
	if !isKnown {
		if s.known == nil || len(s.known) == mostNames {
			s.known = map[string]bool{}
		}
		isSecret = config.LooksSecret(name) || loginName().MatchString(name)
		s.known[strings.Clone(name)] = isSecret
	}
	return isSecret
}
