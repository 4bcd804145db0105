package s3_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/s3"
	source "github.com/numastash/numastash/plugins/source/s3"
	"github.com/numastash/numastash/test/testserver"
)

// hostOf takes options as NAME=value, with " & " between them. Those that start with STATE_ get no prefix.
func hostOf(server *testserver.S3, prefix, options string) *node.Host {
	variables := server.Variables(prefix)
	variables[prefix+"BUCKET"], variables[prefix+"ON_REJECT"] = server.Bucket, "fallback"
	for option := range strings.SplitSeq(options, " & ") {
		if name, value, _ := strings.Cut(option, "="); strings.HasPrefix(name, "STATE_") {
			variables[name] = value
		} else if name != "" {
			variables[prefix+name] = value
		}
	}
	return &node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(variables, nil)}
}

func withJournal(t *testing.T, options string) string {
	return options + " & STATE_URL=file://" + t.TempDir()
}

func start(t *testing.T, server *testserver.S3, options string) *node.Writer {
	t.Helper()
	writer, err := hostOf(server, "S3_", options).NewWriter(s3.Node)
	check(t, err)
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	return writer
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func store(t *testing.T, writer *node.Writer, payloads ...string) {
	t.Helper()
	for batch := range slices.Chunk(nodetest.Messages(payloads...), 500) {
		results, err := writer.Write(t.Context(), batch)
		check(t, err)
		if i := slices.IndexFunc(results, func(r node.Result) bool { return r.Status != node.Stored }); i >= 0 {
			t.Fatalf("%.100s got %+v", batch[i].Payload, results[i])
		}
	}
}

func only(t *testing.T, server *testserver.S3, prefix string) (key string, content []byte) {
	t.Helper()
	objects := server.Objects(prefix)
	if len(objects) != 1 {
		t.Fatalf("the objects are %q", slices.Collect(maps.Keys(objects)))
	}
	key = slices.Collect(maps.Keys(objects))[0]
	return key, objects[key]
}

var ownName = regexp.MustCompile(`part-[0-9a-f-]{36}-\d+`)

func TestPrefixes(t *testing.T) {
	const (
		example = `{"deployment":"production","message":"example","logTime":"2022-11-21T07:49:20Z"}`
		hourly  = "PREFIX=/dataflow/year=%{+YYYY}/month=%{+MM}/day=%{+dd}/hour=%{+HH} & PREFIX_TIME_FIELD=logTime & PREFIX_TIMEZONE=Asia/Seoul"
		seoul   = "dataflow/year=2022/month=11/day=21/hour=16/*.json"
	)
	for _, c := range []struct{ options, in, want string }{
		{"PREFIX=/dataflow/%{deployment}", example, "dataflow/production/*.json"},
		{hourly + " & PREFIX_TIME_TYPE=ISO8601", example, seoul},
		{hourly + " & PREFIX_TIME_TYPE=TIMESTAMP_SEC & PREFIX_FALLBACK=_failure", example, "_failure/*.json"},
		{hourly + " & PREFIX_TIME_TYPE=TIMESTAMP_SEC", example, "rejected"},
		{hourly + " & PREFIX_TIME_TYPE=TIMESTAMP_SEC", `{"logTime":1669016960}`, seoul},
		{hourly + " & PREFIX_TIME_TYPE=TIMESTAMP_MS", `{"logTime":"1669016960000"}`, seoul},
		{hourly + " & PREFIX_TIME_TYPE=ISO8601", `{"logTime":"2022-11-21 16:00:00"}`, seoul},
		{hourly, `{"logTime":"2022-11-21 07:00:00"}`, seoul},
		{hourly, `{}`, "rejected"},
		{"PREFIX=%{+yyyy}/ & CODEC=raw & ENCODING=gzip", `text`, "2026/*.bin.gz"},
		{"CODEC=line", `text`, "*.txt"},
		{"PREFIX=in/%{a}", `{"a":".."}`, "in/%2E%2E/*.json"},
		{"PREFIX=in/%{a}", `{"a":" .. "}`, "in/%20%2E%2E%20/*.json"},
		{"PREFIX=in/%{a}", `{"a":"../../x\\y\u0001?z#"}`, "in/..%2F..%2Fx%5Cy%01?z#/*.json"},
		{"PREFIX=%{a}", `{"a":"/"}`, "%2F/*.json"},
		{"PREFIX=in/%{a}", `{"a":""}`, "rejected"},
		{"PREFIX=in/%{a}", `{"a":"` + strings.Repeat("x", 256) + `"}`, "rejected"},
		{"PREFIX=in/%{a} & PREFIX_FALLBACK=/other/", `{}`, "other/*.json"},
	} {
		server := testserver.NewS3(t)
		writer := start(t, server, withJournal(t, c.options))
		results, err := writer.Write(t.Context(), nodetest.Messages(c.in))
		check(t, errors.Join(err, writer.Close()))
		got := ownName.ReplaceAllString(strings.Join(slices.Collect(maps.Keys(server.Objects(""))), " "), "*")
		if results[0].Status == node.Fallback {
			got += "rejected"
		}
		if got != c.want {
			t.Errorf("%s and %.80s give %q, %+v", c.options, c.in, got, results)
		}
	}
}

func TestObjectStorageHasHourlyPrefixes(t *testing.T) {
	server := testserver.NewS3(t)
	writer, err := hostOf(server, "OBJECT_STORAGE_", "REGION=kr1").NewWriter(s3.ObjectStorage)
	check(t, err)
	store(t, writer, `{"@timestamp":"2025-12-31T23:30:00-01:00"}`)
	only(t, server, "year=2026/month=01/day=01/hour=00/part-")
}

func TestObjectsHaveTheirSize(t *testing.T) {
	server := testserver.NewS3(t)
	writer := start(t, server, withJournal(t, "CODEC=csv & CSV_COLUMNS=message & SIZE_FILE=12008"))
	store(t, writer, slices.Repeat([]string{"123456789"}, 3700)...)
	check(t, writer.Close())
	var sizes []int
	for key, content := range server.Objects("") {
		if sizes = append(sizes, len(content)); bytes.LastIndex(content, []byte("message\n")) != 0 {
			t.Errorf("%s does not have one header", key)
		}
	}
	if slices.Sort(sizes); !slices.Equal(sizes, []int{1008, 12008, 12008, 12008}) {
		t.Errorf("the sizes are %v", sizes)
	}
}

func TestWholeIsAnObjectForEachEventAtOnce(t *testing.T) {
	server := testserver.NewS3(t)
	store(t, start(t, server, withJournal(t, "CODEC=whole & EXTENSION=.parquet")), "one\xff", "two")
	var contents []string
	for key, content := range server.Objects("") {
		contents = append(contents, ownName.ReplaceAllString(key, "")+" "+string(content))
	}
	if slices.Sort(contents); !slices.Equal(contents, []string{".parquet one\xff", ".parquet two"}) {
		t.Errorf("the objects are %q", contents)
	}
}

func TestObjectsEndInTime(t *testing.T) {
	for _, options := range []string{"TIME_FILE=0.001 & INACTIVITY=0", "ROTATION_STRATEGY=size & INACTIVITY=50ms"} {
		server := testserver.NewS3(t)
		writer := start(t, server, withJournal(t, options))
		store(t, writer, "a")
		for deadline := time.Now().Add(30 * time.Second); len(server.Objects("")) == 0; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s ends no object", options)
			}
		}
		check(t, writer.Close())
	}
}

// loseReply lets the server do the first request that would make an object, and hides its answer.
func loseReply(server *testserver.S3) (parts *atomic.Int32) {
	var isLost atomic.Bool
	parts = new(atomic.Int32)
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isMultipart := r.URL.Query().Has("uploadId")
		if r.Method == http.MethodPut && isMultipart {
			parts.Add(1)
		}
		if r.Method != map[bool]string{true: http.MethodPost, false: http.MethodPut}[isMultipart] || isLost.Swap(true) {
			return false
		}
		again := r.Clone(r.Context())
		again.RequestURI, again.URL.Scheme, again.URL.Host = "", "http", r.Host
		if response, err := http.DefaultClient.Do(again); err == nil {
			_ = response.Body.Close()
		}
		testserver.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
		return true
	})
	return parts
}

func TestLostReply(t *testing.T) {
	for name, c := range map[string]struct {
		options       string
		events, parts int
	}{
		"without a journal": {"CODEC=raw", 2, 0},
		"with retry_limit":  {"CODEC=raw & ADDITIONAL_SETTINGS={retry_limit: 1}", 2, 0},
		"with a journal":    {withJournal(t, "CODEC=raw"), 2, 0},
		"in parts":          {withJournal(t, "CODEC=raw & ROTATION_STRATEGY=time"), 1700, 3},
	} {
		t.Run(name, func(t *testing.T) {
			server := testserver.NewS3(t)
			parts, writer := loseReply(server), start(t, server, c.options)
			var payloads []string
			for n := range c.events {
				payloads = append(payloads, fmt.Sprintf("%10000d", n))
			}
			store(t, writer, payloads...)
			check(t, writer.Close())
			key, content := only(t, server, "")
			if string(content) != strings.Join(payloads, "") || server.Writes(key) != 1 || int(parts.Load()) != c.parts {
				t.Errorf("%s has %d bytes in %d parts, and was written %d times", key, len(content), parts.Load(), server.Writes(key))
			}
		})
	}
}

func TestAFailedPartLeavesNoObject(t *testing.T) {
	server, isRefusing, isAborted := testserver.NewS3(t), atomic.Bool{}, atomic.Bool{}
	options := withJournal(t, "CODEC=raw & ROTATION_STRATEGY=time")
	writer := start(t, server, options)
	store(t, writer, strings.Repeat("x", 9<<20))
	isRefusing.Store(true)
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isAborted.CompareAndSwap(false, r.Method == http.MethodDelete)
		if !isRefusing.Load() || r.URL.Query().Get("partNumber") != "2" {
			return false
		}
		_, _ = io.Copy(io.Discard, r.Body)
		testserver.Refuse(w, http.StatusForbidden, "AccessDenied")
		return true
	})
	if err := writer.Close(); err == nil || !strings.Contains(err.Error(), "stay in the journal") || len(server.Objects("")) > 0 || !isAborted.Load() {
		t.Fatalf("got %v, with the upload aborted: %t", err, isAborted.Load())
	}
	isRefusing.Store(false)
	check(t, start(t, server, options).Close())
	if _, content := only(t, server, ""); len(content) != 9<<20 {
		t.Errorf("the object has %d bytes", len(content))
	}
}

func TestUploadsFollowRedirects(t *testing.T) {
	server := testserver.NewS3(t)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, server.Endpoint+r.RequestURI, http.StatusTemporaryRedirect)
	}))
	defer front.Close()
	writer := start(t, server, withJournal(t, "ENDPOINT="+front.URL))
	store(t, writer, "a")
	check(t, writer.Close())
	only(t, server, "")
}

func TestHeaders(t *testing.T) {
	server, seen := testserver.NewS3(t), sync.Map{}
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		seen.Store(r.Header.Get("X-Amz-Storage-Class")+" "+r.Header.Get("X-Amz-Acl")+" "+r.Header.Get("Content-Type")+" "+r.Header.Get("Authorization")[:4], true)
		return false
	})
	store(t, start(t, server, "STORAGE_CLASS=REDUCED_REDUNDANCY & CANNED_ACL=private & SIGNATURE_VERSION=v2 & ENCODING=gzip"), "a")
	if _, found := seen.Load("REDUCED_REDUNDANCY private application/gzip AWS "); !found {
		t.Error("no request had those headers")
	}
}

// The bucket's policy is played by the test. A real MinIO also encrypts, and the source must then read the object.
func TestBucketThatDemandsEncryption(t *testing.T) {
	for options, want := range map[string]string{
		"SERVER_SIDE_ENCRYPTION=true & SERVER_SIDE_ENCRYPTION_ALGORITHM=AES256": "AES256",
		"SERVER_SIDE_ENCRYPTION=true":                                           "AES256",
		"SERVER_SIDE_ENCRYPTION=true & SSEKMS_KEY_ID=test-key":                  "aws:kms test-key",
	} {
		server := testserver.NewS3(t)
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			asked := strings.TrimSpace(r.Header.Get("X-Amz-Server-Side-Encryption") + " " + r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"))
			startsObject := r.URL.Query().Has("uploads") || r.Method == http.MethodPut && !r.URL.Query().Has("uploadId")
			isDenied := startsObject && asked != want
			if isDenied {
				testserver.Refuse(w, http.StatusForbidden, "AccessDenied")
			}
			return isDenied
		})
		options += " & STATE_" + strings.ReplaceAll(options, " & ", " & STATE_") + " & STATE_URL=s3://" + server.Bucket + "/state & PREFIX=out & CODEC=line & SIZE_FILE=20000000"
		for name, value := range server.Variables("STATE_") {
			options += " & " + name + "=" + value
		}
		writer := start(t, server, options)
		const lines = 100 // which take two parts
		store(t, writer, slices.Repeat([]string{strings.Repeat("x", 90_000)}, lines)...)
		check(t, writer.Close())
		only(t, server, "out/")
		read, err := nodetest.StartSource(t, source.Node, server.Variables("S3_"), map[string]string{
			"S3_BUCKET": server.Bucket, "S3_PREFIX": "out/", "S3_MODE": "batch", "S3_INCLUDE_METADATA": "true", "S3_DELETE": "true",
		}).All()
		if check(t, err); len(read) != lines || len(server.Objects("out/")) > 0 {
			t.Fatalf("%s: the source gives %d events", want, len(read))
		}
		if server.IsReal && !strings.Contains(string(read[0].Metadata), `"server_side_encryption":"`+strings.Fields(want)[0]) {
			t.Errorf("%s: the object has %s", want, read[0].Metadata)
		}
	}
}

func TestEncryptionSettingsThatContradict(t *testing.T) {
	for options, want := range map[string]string{
		"SSEKMS_KEY_ID=k": "S3_SERVER_SIDE_ENCRYPTION: must be true",
		"SSEKMS_KEY_ID=k & SERVER_SIDE_ENCRYPTION=true & SERVER_SIDE_ENCRYPTION_ALGORITHM=aes256": "S3_SSEKMS_KEY_ID: has no use",
	} {
		if _, err := hostOf(testserver.NewS3(t), "S3_", options).NewWriter(s3.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", options, err)
		}
	}
}

func TestWrongConnectionsShowAtOnce(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	server := testserver.NewS3(t)
	for options, want := range map[string]string{
		"ACCESS_KEY=hush-hush": "the credentials are refused", "BUCKET=missing": "the bucket missing does not exist", "ENDPOINT=" + untrusted.URL: "certificate",
	} {
		for _, options := range []string{options, withJournal(t, options)} {
			writer := start(t, server, options)
			results, err := writer.Write(t.Context(), nodetest.Messages("a"))
			check(t, errors.Join(err, writer.Close()))
			if got := results[0]; got.Status != node.Failed || !strings.Contains(got.Reason, want) || strings.Contains(got.Reason, "hush") {
				t.Errorf("%s gives %+v", options, got)
			}
			if err := writer.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s connects with %v", options, err)
			}
		}
	}
	if writer := start(t, server, "PREFIX=a/b%{c}"); writer.Connect(t.Context()) != nil || len(server.Objects("")) > 0 {
		t.Error("right settings do not connect, or that leaves an object")
	}
}

func TestWrongSettings(t *testing.T) {
	server := testserver.NewS3(t)
	for options, want := range map[string]string{
		"SIZE_FILE=5":                          "S3_SIZE_FILE: needs STATE_URL",
		"INACTIVITY=5":                         "S3_INACTIVITY: needs STATE_URL",
		"PREFIX=a//b":                          "S3_PREFIX: ",
		"PREFIX=a/../%{b}":                     "S3_PREFIX: ",
		"PREFIX=a & PREFIX_FALLBACK=b":         "S3_PREFIX_FALLBACK: needs a field",
		"PREFIX=%{a} & PREFIX_FALLBACK=%{b}":   "S3_PREFIX_FALLBACK: must be a folder",
		"PREFIX=%{a} & PREFIX_TIMEZONE=+09:00": "S3_PREFIX_TIMEZONE: needs a time",
		"CODEC=parquet & PARQUET_SCHEMA={a: long} & ENCODING=gzip": "S3_ENCODING: ",
		withJournal(t, "ROTATION_STRATEGY=time & SIZE_FILE=5"):     "S3_SIZE_FILE: has no use",
		withJournal(t, "SIZE_FILE=5000 & JOURNAL_MAX_BYTES=4000"):  "S3_SIZE_FILE: is more than",
		withJournal(t, "TIME_FILE=0"):                              "S3_TIME_FILE: must be more",
	} {
		host := hostOf(server, "S3_", options)
		host.InCluster = true
		if _, err := host.NewWriter(s3.Node); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gives %v", options, err)
		}
	}
}

func TestALaptopWithoutAJournalIsWarnedOnce(t *testing.T) {
	var log strings.Builder
	server := testserver.NewS3(t)
	host := hostOf(server, "S3_", "TIME_FILE=5")
	host.Log = slog.New(slog.NewTextHandler(&log, nil))
	writer, err := host.NewWriter(s3.Node)
	check(t, err)
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	store(t, writer, make([]string, 501)...)
	if strings.Count(log.String(), "--state") != 1 || len(server.Objects("")) != 2 {
		t.Errorf("there are %d objects, and the log is %s", len(server.Objects("")), &log)
	}
}

// The files in testdata must open in every release, whatever the settings have become.
func TestStoredSegmentsOfVersion1(t *testing.T) {
	server, dir := testserver.NewS3(t), t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "default/local/s3", strings.TrimPrefix(server.Endpoint, "http://"), server.Bucket, "journal"), os.DirFS("testdata/journal-v1")))
	check(t, start(t, server, "PREFIX=new & STATE_URL=file://"+dir).Close())

	key, content := only(t, server, "old/north/")
	reader, err := gzip.NewReader(bytes.NewReader(content))
	check(t, err)
	if text, err := io.ReadAll(reader); string(text) != "site,n\nnorth,1\nnorth,3\n" || err != nil || !strings.HasSuffix(key, ".csv.gz") {
		t.Errorf("%s holds %q, %v", key, text, err)
	}
	only(t, server, "old/south/")

	_, content = only(t, server, "columns/")
	rows := make([]parquet.Row, 3)
	n, _ := parquet.NewReader(bytes.NewReader(content)).ReadRows(rows) // it ends with EOF
	if got := fmt.Sprint(rows[:n]); got != "[[north 1 150 1767225600000000 true] [south <null> <null> <null> <null>]]" {
		t.Errorf("the rows are %s", got)
	}
}

func TestLoneSinksKeepTheirJournalsApart(t *testing.T) {
	t.Parallel()
	servers, options := []*testserver.S3{testserver.NewS3(t), testserver.NewS3(t)}, withJournal(t, "CODEC=raw")
	first := start(t, servers[0], options)
	store(t, first, "0")
	second := start(t, servers[1], options)
	store(t, second, "1")
	check(t, errors.Join(second.Close(), first.Close()))
	for i, server := range servers {
		if got := fmt.Sprintf("%s", slices.Collect(maps.Values(server.Objects("")))); got != fmt.Sprintf("[%d]", i) {
			t.Errorf("bucket %d holds %s", i, got)
		}
	}
}
