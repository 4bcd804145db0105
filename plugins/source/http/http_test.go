package http_test

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	httpsource "github.com/numastash/numastash/plugins/source/http"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, httpsource.Node) }

type options = map[string]string

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Listener(t, func(*testing.T) conformance.Sender {
		return conformance.Sender{
			Command: testkit.Command("source http", options{"HTTP_CODEC": "line"}), IsAcknowledged: true,
			Send: func(ctx context.Context, address string, records []string) error {
				request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address, strings.NewReader(strings.Join(records, "\n")))
				request.Close = true
				if answer := do(http.DefaultClient, request); answer != "200 ok" {
					return fmt.Errorf("the answer is %s", answer)
				}
				return nil
			},
		}
	})
}

func do(client *http.Client, request *http.Request) string {
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close() //nolint:errcheck // it was read
	return describe(response)
}

func describe(response *http.Response) string {
	body, _ := io.ReadAll(response.Body)
	return strings.Join(strings.Fields(fmt.Sprintln(response.StatusCode, response.Header.Get("Retry-After"), response.Header.Get("WWW-Authenticate"), response.Header.Get("X-Own"), string(body))), " ")
}

// send writes a request as it is, and returns a function that waits for the answer.
func send(t *testing.T, address, head, body string) (answer func() string) {
	connection, err := net.Dial("tcp", address)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	if !strings.Contains(head, " HTTP/1.1") {
		head = "POST / HTTP/1.1\n" + head
	}
	if !strings.Contains(head, "Content-Length") && !strings.Contains(head, "chunked") {
		head += fmt.Sprint("\nContent-Length: ", len(body))
	}
	_, _ = io.WriteString(connection, strings.ReplaceAll(head, "\n\n", "\n")+"\nHost: logs:80\n\n"+body) // it may be refused early
	return func() string {
		testkit.Check(t, connection.SetReadDeadline(time.Now().Add(20*time.Second)))
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		testkit.Check(t, err)
		defer response.Body.Close() //nolint:errcheck // it was read
		return describe(response)
	}
}

func listen(t testing.TB, given options) (*nodetest.Source, string) {
	source, address := testkit.Listen(t, httpsource.Node, given)
	_, _ = source.Take(1, time.Millisecond) // the first read starts the source
	return source, address
}

var bare = options{"REMOTE_HOST_TARGET_FIELD": "[@metadata][from]", "REQUEST_HEADERS_TARGET_FIELD": "[@metadata][headers]"}

func with(more ...string) options {
	all := maps.Clone(bare)
	for _, option := range more {
		name, value, _ := strings.Cut(option, "=")
		all[name] = value
	}
	return all
}

func deflate(text string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func TestRequests(t *testing.T) {
	const json, gzip, ok, hello = "Content-Type: application/json", "Content-Encoding: gzip", "200 ok", `{"message":"hello"}`
	packed := string(testkit.Gzip(t, "hello"))
	login := with("USER=ann", "PASSWORD=hunter2", "BEARER_TOKEN=let-me-in")
	const basicRefusal = `401 Basic realm="numastash" the credentials are missing or wrong`
	for name, c := range map[string]struct {
		options                    options
		head, body, answer, events string
	}{
		"an object":              {bare, json, "\ufeff{\n \"n\": 1.10\n}", ok, `{"n":1.10}`},
		"an array":               {bare, "Content-Type: Application/JSON; charset=utf-8", `[{"n":1},{"n":2}]`, ok, `{"n":1} {"n":2}`},
		"NDJSON":                 {bare, "Content-Type: application/x-ndjson", "{\"n\":1}\r\n\nno\n{\"n\":2}", ok, `{"n":1} {"message":"no","tags":["_jsonparsefailure"]} {"n":2}`},
		"an array that is cut":   {bare, json, `[{"n":1}`, ok, `{"n":1} {"message":"","failure":{"input":"127.0.0.1","error":"a JSON array is not closed: the input may be cut short"},"tags":["_sourcefailure"]}`},
		"text":                   {bare, "", "a\nb", ok, `{"message":"a\nb"}`},
		"lines":                  {with("CODEC=line"), "", "a\nb", ok, `{"message":"a"} {"message":"b"}`},
		"JSON as text":           {with("JSON_TYPES=[]"), json, "{}", ok, `{"message":"{}"}`},
		"a character set":        {bare, "Content-Type: text/plain; charset=ISO-8859-1", "caf\xe9", ok, `{"message":"café"}`},
		"an unknown one":         {bare, "Content-Type: text/plain; charset=x", "a", `415 the character set "x" is not known`, ""},
		"a health check":         {bare, "GET / HTTP/1.1", "", ok, ""},
		"only a query":           {bare, "GET /?up HTTP/1.1", "", ok, `{"message":""}`},
		"gzip":                   {bare, gzip, packed, ok, hello},
		"deflate":                {bare, "Content-Encoding: deflate", deflate("hello"), ok, hello},
		"gzip that is cut":       {bare, gzip, packed[:len(packed)-3], "400 the body cannot be read: unexpected EOF", ""},
		"an unknown encoding":    {bare, "Content-Encoding: br", "a", `415 the encoding "br" is not known: use gzip`, ""},
		"a body at the limit":    {with("MAX_CONTENT_LENGTH=5"), "", "hello", ok, hello},
		"one announced too long": {with("MAX_CONTENT_LENGTH=5"), "Content-Length: 6", "", "413 the body is larger than the limit of 5 bytes (HTTP_MAX_CONTENT_LENGTH)", ""},
		"one that grows past it": {with("MAX_CONTENT_LENGTH=5"), "Transfer-Encoding: chunked", "6\r\na\nb\nc\n\r\n", "413 the body is larger than the limit of 5 bytes (HTTP_MAX_CONTENT_LENGTH)", ""},
		"one that unpacks past":  {with("MAX_UNPACKED_BYTES=4"), gzip, packed, "413 the body is larger than the limit of 4 bytes (HTTP_MAX_UNPACKED_BYTES)", ""},
		"another answer":         {with("RESPONSE_CODE=204", "RESPONSE_HEADERS={X-Own: yes}"), "", "hello", "204 yes", hello},
		"a password":             {login, "Authorization: Basic YW5uOmh1bnRlcjI=", "hello", ok, hello},
		"a token":                {login, "Authorization: bearer let-me-in", "hello", ok, hello},
		"a wrong password":       {login, "Authorization: Basic YW5uOmh1bnRlcjM=", "hello", basicRefusal, ""},
		"a wrong token":          {login, "Authorization: Bearer let-me", "hello", basicRefusal, ""},
		"no login":               {login, "", "hello", basicRefusal, ""},
		"an empty token":         {with("USER=ann", "PASSWORD=hunter2"), "Authorization: Bearer ", "hello", basicRefusal, ""},
		"an empty login":         {with("BEARER_TOKEN=let-me-in"), "Authorization: Basic Og==", "hello", "401 Bearer the credentials are missing or wrong", ""},
		"fields, without credentials": {
			nil, "PUT /in?a=1&token=hunter2&pass=hunter2 HTTP/1.1\nUser-Agent: app\nAuthorization: Bearer hunter2\nCookie: hunter2\nCf-Access-Jwt-Assertion: hunter2\nX-Api-Key: hunter2\nX-Original-Uri: /?sig=hunter2\nX-Id: 1\nX-Id: 2", "hello", ok,
			`{"message":"hello","headers":{"content_length":"5","http_host":"logs:80","http_user_agent":"app","http_version":"HTTP/1.1","request_method":"PUT",` +
				`"request_path":"/in?a=1&token=***&pass=***","x_id":"1, 2","x_original_uri":"/?sig=***"},"host":"127.0.0.1"}`,
		},
		"a body keeps its own fields": {nil, json, `{"host":"web","headers":1}`, ok, `{"host":"web","headers":1}`},
		"fields under ECS": {
			options{"ECS_COMPATIBILITY": "v8"}, json + "\nUser-Agent: app", "{}", ok,
			`{"event":{"original":"{}"},"http":{"version":"HTTP/1.1","method":"POST","request":{"body":{"bytes":"2"},"mime_type":"application/json"}},"user_agent":{"original":"app"},` +
				`"url":{"domain":"logs","path":"/","port":80},"host":{"ip":"127.0.0.1"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, address := listen(t, c.options)
			answer := send(t, address, c.head, c.body)
			var events []string
			if c.events != "" {
				events = testkit.Received(t, source, strings.Count(c.events, "} {")+1)
			}
			testkit.Equal(t, "the answer", answer(), c.answer)
			more, _ := source.Take(1, 10*time.Millisecond)
			testkit.Equal(t, "the events", strings.Join(append(events, nodetest.Payloads(more)...), " "), c.events)
		})
	}
}

var smallBudget = with("MAX_CONTENT_LENGTH=100000", "MAX_UNPACKED_BYTES=1", "MAX_PENDING_BYTES=120000")

const busy = "429 1 too many bytes wait for the pipeline (HTTP_MAX_PENDING_BYTES); send the request again"

func TestBodiesCountUntilTheyAreAnswered(t *testing.T) {
	t.Parallel()
	source, address := listen(t, smallBudget)
	large := strings.Repeat("x", 70_000)
	for range 3 {
		first := send(t, address, "", large)
		batch, err := source.Read(t.Context(), 1, 20*time.Second)
		testkit.Check(t, err)
		testkit.Equal(t, "the second answer", send(t, address, "", large)(), busy)
		batch.Ack()
		testkit.Equal(t, "the first answer", first(), "200 ok")
	}
}

func TestASlowBodyGivesWay(t *testing.T) {
	t.Parallel()
	source, address := listen(t, smallBudget)
	large := strings.Repeat("x", 70_000)
	slow := send(t, address, "Content-Length: 100000\nExpect: 100-continue", large)
	testkit.Equal(t, "the sign that its body is being read", slow(), "100")
	time.Sleep(3 * time.Second)
	testkit.Equal(t, "the answer at first", send(t, address, "", large)(), busy)
	testkit.Equal(t, "the slow sender's answer", slow()[:5], "503 1")
	again := send(t, address, "", large)
	testkit.Received(t, source, 1)
	testkit.Equal(t, "the next answer", again(), "200 ok")
}

func TestAStopInterruptsABodyInHTTP2(t *testing.T) {
	t.Parallel()
	source, address := listen(t, bare)
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	body, more := io.Pipe()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address, body)
	answer := make(chan string)
	go func() { answer <- do(&http.Client{Transport: transport}, request) }()
	_, err := more.Write(make([]byte, 1<<20)) // more than the buffers between them hold
	testkit.Check(t, err)
	source.Stop()
	testkit.Equal(t, "the answer", (<-answer)[:5], "503 1")
}

func TestAStopAnswersOnlyWhatIsAcknowledged(t *testing.T) {
	t.Parallel()
	for want, end := range map[string]func(*nodetest.Source, node.Batch){
		"200": func(_ *nodetest.Source, batch node.Batch) { batch.Ack() },
		"503": func(source *nodetest.Source, _ node.Batch) { testkit.Check(t, source.Close()) },
	} {
		source, address := listen(t, bare)
		half, whole := send(t, address, "Content-Length: 9", "hal"), send(t, address, "", "whole")
		batch, err := source.Read(t.Context(), 1, 20*time.Second)
		testkit.Check(t, err)
		source.Stop()
		testkit.Equal(t, "the answer to half a request", half()[:5], "503 1")
		testkit.Equal(t, "the answer to a late one", send(t, address, "", "late")()[:5], "503 1")
		end(source, batch)
		testkit.Equal(t, "the answer to the whole one", whole()[:3], want)
	}
}

func TestMutualTLSInBothVersions(t *testing.T) {
	t.Parallel()
	trusted, certificate, key := testserver.MutualTLS(t)
	dir := t.TempDir()
	file := testkit.WriteFile(t, dir, "cert.pem", certificate)
	source, address := listen(t, options{"TLS_CERT_FILE": file, "TLS_CA_FILE": file, "TLS_KEY_FILE": testkit.WriteFile(t, dir, "key.pem", key)})
	post := func(certificates []tls.Certificate, isHTTP2 bool) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+address, strings.NewReader("hello"))
		return do(&http.Client{Transport: &http.Transport{ForceAttemptHTTP2: isHTTP2, TLSClientConfig: &tls.Config{RootCAs: trusted.ClientCAs, Certificates: certificates}}}, request)
	}
	if answer := post(nil, false); !strings.HasPrefix(answer, "Post ") {
		t.Errorf("a sender without a certificate got %s", answer)
	}
	for _, version := range []string{"HTTP/1.1", "HTTP/2.0"} {
		answer := make(chan string)
		go func() { answer <- post(trusted.Certificates, version == "HTTP/2.0") }()
		if got := testkit.Received(t, source, 1)[0]; !strings.Contains(got, version) || <-answer != "200 ok" {
			t.Errorf("%s gave %s", version, got)
		}
	}
}

func TestWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"HTTP_USER=ann": "go together", "HTTP_MAX_PENDING_BYTES=1000": "must be at least", "HTTP_RESPONSE_CODE=500": "200", "HTTP_RESPONSE_HEADERS={a b: c}": "no header's name",
	} {
		name, value, _ := strings.Cut(setting, "=")
		host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(options{name: value}, nil)}
		if _, err := host.NewFeed(httpsource.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}

// It includes the client's work.
func BenchmarkRequests(b *testing.B) {
	for _, events := range []int{1, 500} {
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			source, address := listen(b, nil)
			body, answers := strings.Repeat(nodetest.Request+"\n", events), make(chan string)
			for b.Loop() {
				request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, "http://"+address, strings.NewReader(body))
				request.Header.Set("Content-Type", "application/x-ndjson")
				go func() { answers <- do(http.DefaultClient, request) }()
				_, _ = source.Take(events, time.Minute)
				<-answers
			}
		})
	}
}
