package s3_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

// answer has a function answer the downloads of one key.
func (b *bucket) answer(key string, respond func(http.ResponseWriter)) {
	b.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isDownload := r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/"+key)
		if isDownload {
			respond(w)
		}
		return isDownload
	})
}

func refusal(status int, code string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) { testserver.Refuse(w, status, code) }
}

// download has no length and ignores a range, as that of a server which inflates an object on the way.
func download(etag, content string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("ETag", etag)
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		_ = http.NewResponseController(w).Flush()
		_, _ = io.WriteString(w, content)
	}
}

func (b *bucket) etag(key string) string {
	info, err := b.Client.StatObject(b.t.Context(), b.Bucket, key, minio.StatObjectOptions{})
	if err != nil {
		b.t.Fatal(err)
	}
	return `"` + info.ETag + `"`
}

func TestTranscodedObjectIsRead(t *testing.T) {
	for _, count := range []int{1, 20_000} { // shorter and longer than what is stored
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			lines := numbered(count)
			text := strings.Join(lines, "\n")
			b := newBucket(t, "a", gzipped(text))
			weak := "W/" + b.etag("a")
			var downloads atomic.Int32
			b.answer("a", func(w http.ResponseWriter) {
				if downloads.Add(1) > 2 {
					download(weak, text)(w)
					return
				}
				download(weak, text[:len(text)*3/4])(w)
				_ = http.NewResponseController(w).Flush()
				panic(http.ErrAbortHandler)
			})
			b.expect(variables{"S3_DELETE": "true"}, lines...)
			b.expectKeys()
		})
	}
}

func TestUnreadableObjectHoldsUpNoOther(t *testing.T) {
	for cause, respond := range map[string]func(http.ResponseWriter){
		"AccessDenied":          refusal(http.StatusForbidden, "AccessDenied"),
		"KMS.DisabledException": refusal(http.StatusBadRequest, "KMS.DisabledException"),
		"MethodNotAllowed":      refusal(http.StatusMethodNotAllowed, "MethodNotAllowed"),
		"InternalError":         refusal(http.StatusInternalServerError, "InternalError"),
		"ETag":                  download(`"another"`, "1"),
	} {
		t.Run(cause, func(t *testing.T) {
			b := newBucket(t, "bad", "1", "good", "2")
			b.answer("bad", respond)
			got, err := b.start(variables{"S3_GIVE_UP_AFTER": "3s"}).All()
			if text := fmt.Sprint(err); !slices.Equal(nodetest.Texts(got), []string{"2"}) || !strings.Contains(text, "the first is bad: ") || !strings.Contains(text, cause) {
				t.Fatalf("got %q and %v", nodetest.Texts(got), err)
			}
			stream := b.start(variables{"S3_MODE": "streaming", "S3_INTERVAL": "20ms"})
			b.Put("later", []byte("3"))
			first, _ := stream.Take(1, time.Minute)
			b.Intercept(nil)
			second, _ := stream.Take(1, time.Minute)
			if got := nodetest.Texts(append(first, second...)); !slices.Equal(got, []string{"3", "1"}) {
				t.Errorf("the stream gave %q", got)
			}
		})
	}
}

func TestBatchWaitsForAnObjectThatFailsForAWhile(t *testing.T) {
	b := newBucket(t, "slow", "1", "good", "2")
	var downloads atomic.Int32
	b.answer("slow", func(w http.ResponseWriter) {
		if downloads.Add(1) == 7 {
			b.Intercept(nil)
		}
		testserver.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
	})
	b.expect(nil, "2", "1")
}

func TestArchivedObjectIsReportedOnceAndReadWhenRestored(t *testing.T) {
	b := newBucket(t, "cold", "1", "warm", "2")
	deleting := variables{"S3_DELETE": "true"}
	b.answer("cold", refusal(http.StatusForbidden, "InvalidObjectState"))
	b.expect(deleting, "_sourcefailure", "2")
	b.expect(deleting)
	b.expectKeys("cold")
	b.Intercept(nil)
	b.expect(deleting, "1")
	b.expectKeys()
}

// The test answers the DELETE as Amazon documents it, since neither MinIO nor gofakes3 heeds the condition.
func TestDeleteIsConditional(t *testing.T) {
	b := newBucket(t, "a", "1")
	b.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodDelete {
			return false
		}
		b.Put("a", []byte("2"))
		condition := r.Header.Get("If-Match")
		if condition == "" || condition == b.etag("a") {
			return false
		}
		testserver.Refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
		return true
	})
	b.expect(variables{"S3_DELETE": "true"}, "1")
	b.expect(variables{"S3_DELETE": "true"}, "2")
	b.expectKeys()
}

func TestDeleteWhereTheConditionIsNotImplemented(t *testing.T) {
	b := newBucket(t, "a", "1")
	b.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isConditional := r.Method == http.MethodDelete && r.Header.Get("If-Match") != ""
		if isConditional {
			testserver.Refuse(w, http.StatusNotImplemented, "NotImplemented")
		}
		return isConditional
	})
	b.expect(variables{"S3_DELETE": "true"}, "1")
	b.expectKeys()
}
