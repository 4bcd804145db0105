package testserver

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// S3 is a new bucket: on the server at TEST_S3_ENDPOINT, with TEST_S3_ACCESS_KEY and
// TEST_S3_SECRET_KEY, or else in gofakes3.
type S3 struct {
	Gate
	Endpoint, Bucket, AccessKey, SecretKey string
	// Client goes round the gate and Intercept.
	Client *minio.Client
	IsReal bool

	tb        testing.TB
	mu        sync.Mutex
	intercept func(http.ResponseWriter, *http.Request) (handled bool)
	writes    map[string]int
}

// NewS3 makes the bucket.
func NewS3(tb testing.TB) *S3 {
	tb.Helper()
	s := &S3{
		Bucket: "test-" + strings.ToLower(rand.Text()[:12]), tb: tb, writes: map[string]int{},
		AccessKey: cmp.Or(os.Getenv("TEST_S3_ACCESS_KEY"), "tester"), SecretKey: cmp.Or(os.Getenv("TEST_S3_SECRET_KEY"), "tester-secret"),
	}
	origin := os.Getenv("TEST_S3_ENDPOINT")
	if s.IsReal = origin != ""; !s.IsReal {
		origin = serve(tb, new(Gate), s.checkingKey(gofakes3.New(s3mem.New()).Server()))
	}
	target, err := url.Parse(origin)
	s.check(err)
	s.Client, err = minio.New(target.Host, &minio.Options{
		Creds: credentials.NewStaticV4(s.AccessKey, s.SecretKey, ""), Secure: target.Scheme == "https", Region: "us-east-1",
	})
	s.check(err)
	s.check(s.Client.MakeBucket(tb.Context(), s.Bucket, minio.MakeBucketOptions{}))
	s.Endpoint = serve(tb, &s.Gate, s.proxy(target))
	return s
}

func serve(tb testing.TB, gate *Gate, handler http.Handler) (address string) {
	listener := gate.Listen(tb)
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	go server.Serve(listener) //nolint:errcheck // it ends with the test
	tb.Cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}

// checkingKey does what gofakes3 does not. It looks at the access key alone.
func (s *S3) checkingKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		authorization := r.Header.Get("Authorization")
		if strings.Contains(authorization, "Credential="+s.AccessKey+"/") || strings.HasPrefix(authorization, "AWS "+s.AccessKey+":") {
			next.ServeHTTP(w, r)
		} else {
			Refuse(w, http.StatusForbidden, map[bool]string{true: "AccessDenied", false: "InvalidAccessKeyId"}[authorization == ""])
		}
	})
}

// Refuse answers with one of S3's errors.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "<Error><Code>"+code+"</Code><Message>refused</Message></Error>")
}

func (s *S3) proxy(target *url.URL) http.Handler {
	proxy := NewProxy(target)
	proxy.Transport = &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 16}
	proxy.ModifyResponse = func(response *http.Response) error {
		request := response.Request
		isPart := request.URL.Query().Has("uploadId")
		if response.StatusCode == http.StatusOK && (request.Method == http.MethodPut && !isPart || request.Method == http.MethodPost && isPart) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.writes[strings.TrimPrefix(request.URL.Path, "/"+s.Bucket+"/")]++
		}
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		intercept := s.intercept
		s.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	})
}

// Intercept shows each request to a function, which may answer in the server's place.
func (s *S3) Intercept(intercept func(http.ResponseWriter, *http.Request) (handled bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Writes returns how often a key has been written through Endpoint.
func (s *S3) Writes(key string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[key]
}

// Variables returns the connection's settings with a prefix, such as S3_ or STATE_. The bucket is not among them.
func (s *S3) Variables(prefix string) map[string]string {
	return map[string]string{prefix + "ENDPOINT": s.Endpoint, prefix + "ACCESS_KEY": s.AccessKey, prefix + "SECRET_KEY": s.SecretKey}
}

// Put stores an object.
func (s *S3) Put(key string, content []byte) {
	s.tb.Helper()
	_, err := s.Client.PutObject(s.tb.Context(), s.Bucket, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{DisableContentSha256: true})
	s.check(err)
}

// Objects returns the content of every object under a prefix, by key.
func (s *S3) Objects(prefix string) map[string][]byte {
	s.tb.Helper()
	objects := map[string][]byte{}
	for info := range s.Client.ListObjectsIter(s.tb.Context(), s.Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		s.check(info.Err)
		body, _, _, err := minio.Core{Client: s.Client}.GetObject(s.tb.Context(), s.Bucket, info.Key, minio.GetObjectOptions{})
		if minio.ToErrorResponse(err).Code == "NoSuchKey" { // it was deleted meanwhile
			continue
		}
		s.check(err)
		objects[info.Key], err = io.ReadAll(body)
		s.check(cmp.Or(err, body.Close()))
	}
	return objects
}

func (s *S3) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}
