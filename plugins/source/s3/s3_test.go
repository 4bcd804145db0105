package s3_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/s3"
	"github.com/numastash/numastash/test/testserver"
)

type variables = map[string]string

// bucket is a bucket, and a source's state for it.
type bucket struct {
	*testserver.S3
	t     *testing.T
	state string
}

func newBucket(t *testing.T, objects ...string) *bucket {
	t.Parallel()
	b := &bucket{testserver.NewS3(t), t, t.TempDir()}
	for i := 0; i < len(objects); i += 2 {
		b.Put(objects[i], []byte(objects[i+1]))
		time.Sleep(3 * time.Millisecond) // so that they differ in age
	}
	return b
}

func (b *bucket) start(more variables) *nodetest.Source {
	return nodetest.StartSource(b.t, s3.Node, b.Variables("S3_"), variables{"S3_BUCKET": b.Bucket, "S3_MODE": "batch", "STATE_URL": "file://" + b.state}, more)
}

// expect runs one batch.
func (b *bucket) expect(more variables, want ...string) {
	b.t.Helper()
	if got, err := b.start(more).All(); err != nil || !slices.Equal(nodetest.Texts(got), want) {
		b.t.Fatalf("got %q and %v, want %q", nodetest.Texts(got), err, want)
	}
}

func (b *bucket) expectKeys(want ...string) {
	b.t.Helper()
	if got := slices.Sorted(maps.Keys(b.Objects(""))); !slices.Equal(got, want) {
		b.t.Errorf("the bucket holds %q, want %q", got, want)
	}
}

func (b *bucket) checkpoint() string {
	return filepath.Join(b.state, "default/local/s3/checkpoint-0")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestOldestFirstWhateverTheCompression(t *testing.T) {
	b := newBucket(t, "z.gz", gzipped("a\n")+gzipped("b\n"), "part-0001", gzipped("hello\n"), "empty", "", "a b+%&?ü.log", "\uFEFFc\r\n")
	encoded := gzipped("d\n")
	if _, err := b.Client.PutObject(t.Context(), b.Bucket, "encoded", strings.NewReader(encoded), int64(len(encoded)), minio.PutObjectOptions{ContentEncoding: "gzip"}); err != nil {
		t.Fatal(err)
	}
	b.expect(nil, "a", "b", "hello", "c", "d")
	b.expect(nil)
}

func TestLateObjectIsReadWhateverItsTime(t *testing.T) {
	b := newBucket(t, "b.log", "b", "a.log", "a", "old.log", "old")
	listed := map[string]string{}
	b.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !r.URL.Query().Has("list-type") {
			return false
		}
		fmt.Fprint(w, "<ListBucketResult>")
		for key, modified := range listed {
			info, _ := b.Client.StatObject(r.Context(), b.Bucket, key, minio.StatObjectOptions{})
			fmt.Fprintf(w, "<Contents><Key>%s</Key><ETag>%q</ETag><Size>%d</Size><LastModified>%s</LastModified></Contents>", key, info.ETag, info.Size, modified)
		}
		fmt.Fprint(w, "</ListBucketResult>")
		return true
	})
	for _, step := range [][3]string{{"b.log", "2026-01-01T10:00:00Z", "b"}, {"a.log", "2026-01-01T10:00:00Z", "a"}, {"old.log", "2020-01-01T00:00:00Z", "old"}} {
		listed[step[0]] = step[1]
		b.expect(nil, step[2])
	}
	b.expect(nil)
}

func TestReplacementIsRead(t *testing.T) {
	b := newBucket(t, "a", "1")
	b.expect(nil, "1")
	b.Put("a", []byte("2"))
	var once atomic.Bool
	b.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/a") && !once.Swap(true) { // between the listing and the download
			b.Put("a", []byte("3"))
		}
		return false
	})
	b.expect(nil, "3")
}

func TestSelection(t *testing.T) {
	b := newBucket(t, "app/1.log", "1", "app/2.tmp", "2", "app2/3.log", "3", "db/4.log", "4", "2026/05.log", "5")
	for _, c := range []struct {
		settings variables
		want     string
	}{
		{variables{"S3_PREFIX": "/app/"}, "1 2"},
		{variables{"S3_PREFIX": "[db, app/, app]", "S3_EXCLUDE_PATTERN": `\.tmp$`}, "1 3 4"},
		{variables{"S3_PREFIX": "{{ executionTime | subTime: 1, YEAR | format: 'yyyy' }}/", "NUMASTASH_NOW": "2027-05-05"}, "5"},
		{variables{"S3_START": "{{ executionTime | subTime: 1, HOUR }}", "S3_END": "{{ executionTime | addTime: 1, HOUR }}", "S3_MODE": ""}, "1 2 3 4 5"},
		{variables{"S3_START": "{{ executionTime | addTime: 1, HOUR }}"}, ""},
		{variables{"S3_END": "2020-01-01"}, ""},
	} {
		b.state = t.TempDir()
		b.expect(c.settings, strings.Fields(c.want)...)
	}
}

func TestDatedPrefixLeavesNoGapAfterALongStop(t *testing.T) {
	b := newBucket(t, "logs/03/01/x", "too old", "logs/03/09/x", "9", "logs/03/10/x", "10", "logs/03/12/x", "12", "logs/03/20/x", "20")
	on := func(day string) variables {
		return variables{"S3_PREFIX": "logs/%{+MM/dd}/", "S3_LOOKBACK": "24h", "NUMASTASH_NOW": "2026-03-" + day + "T12:00:00Z"}
	}
	b.expect(on("10"), "9", "10")
	b.Put("logs/03/09/y", []byte("late"))
	b.expect(on("20"), "12", "20", "late")
	full, _ := os.ReadFile(b.checkpoint())
	b.expect(on("21"))
	if pruned, _ := os.ReadFile(b.checkpoint()); len(pruned) > len(full)-40 {
		t.Errorf("four objects are out of reach, yet the checkpoint went from %d bytes to %d", len(full), len(pruned))
	}
}

// warnings runs one batch, and returns its log.
func (b *bucket) warnings(more variables) string {
	b.t.Helper()
	all := b.Variables("S3_")
	maps.Copy(all, variables{"S3_BUCKET": b.Bucket, "S3_MODE": "batch", "STATE_URL": "file://" + b.state})
	maps.Copy(all, more)
	var log bytes.Buffer
	host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(all, nil), Link: node.Socket, Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))}
	feed, err := host.NewFeed(s3.Node)
	for err == nil {
		var batch node.Batch
		if batch, err = feed.Read(b.t.Context(), 100, time.Minute); err == nil {
			batch.Ack()
		}
	}
	if !errors.Is(err, io.EOF) || feed.Close() != nil {
		b.t.Fatal(err)
	}
	return log.String()
}

func TestObjectThatIsAlmostTooLateIsASignOfLoss(t *testing.T) {
	b := newBucket(t, "logs/03/08/x", "8", "other/x", "x")
	settings := variables{"S3_PREFIX": "[other/, 'logs/%{+MM/dd}/']", "NUMASTASH_NOW": "2026-03-10T12:00:00Z"}
	for _, step := range []struct {
		key    string
		isLate bool
	}{{"logs/03/08/first", false}, {"logs/03/09/y", false}, {"logs/03/10/y", false}, {"other/y", false}, {"logs/03/08/y", true}} {
		b.Put(step.key, []byte("1"))
		if log := b.warnings(settings); strings.Contains(log, "only just within LOOKBACK") != step.isLate {
			t.Errorf("after %s the log is %q", step.key, log)
		}
	}
}

func TestObjectThatIsGoneBeforeItsDownloadIsASignOfLoss(t *testing.T) {
	b := newBucket(t)
	b.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("list-type") {
			fmt.Fprint(w, `<ListBucketResult><Contents><Key>gone</Key><ETag>"1"</ETag><Size>1</Size><LastModified>2026-01-01T10:00:00Z</LastModified></Contents></ListBucketResult>`)
		}
		return r.URL.Query().Has("list-type")
	})
	if log := b.warnings(nil); !strings.Contains(log, "between its listing and its download") {
		t.Errorf("the log is %q", log)
	}
}

func TestEarlierStartIsRefusedWithADatedPrefix(t *testing.T) {
	b := newBucket(t)
	from := func(start string) variables {
		return variables{"S3_PREFIX": "%{+MM/dd}/", "S3_START": start, "NUMASTASH_NOW": "2020-03-10"}
	}
	b.expect(from("2020-03-09"))
	if _, err := b.start(from("2020-01-01")).All(); err == nil || !strings.Contains(err.Error(), "START is before 2020-03-09") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAFinishedBatchGetsANewExecutionTime(t *testing.T) {
	b := newBucket(t, "01/x", "1", "02/x", "2", "03/x", "3")
	on := func(day string) variables {
		return variables{"S3_PREFIX": "{{ executionTime | format: 'dd' }}/", "NUMASTASH_NOW": "2020-03-" + day}
	}
	b.expect(on("01"), "1")
	unfinished := b.start(on("02"))
	if batch, err := unfinished.Read(t.Context(), 10, time.Minute); len(batch.Messages) == 0 || unfinished.Close() != nil {
		t.Fatal(err)
	}
	b.expect(on("03"), "2")
	b.expect(on("03"), "3")
}

func TestStateOfOtherVerticesIsLeftAlone(t *testing.T) {
	const segment, checkpoint = "elsewhere/a/b/c/journal/0-ABCDEFGHIJKLMNOPQRSTUVWXYZ.000000000001.segment", "other/b/c/checkpoint-0"
	b := newBucket(t, segment, "no", checkpoint, "no", "default/journal/1.segment", "yes")
	deleting := variables{"S3_DELETE": "true", "STATE_URL": "s3://" + b.Bucket}
	maps.Copy(deleting, b.Variables("STATE_"))
	b.expect(deleting, "yes")
	b.expectKeys("default/local/s3/checkpoint-0", segment, checkpoint)
}

func TestDeleteUncoversNoOlderVersion(t *testing.T) {
	b := newBucket(t)
	if err := b.Client.EnableVersioning(t.Context(), b.Bucket); err != nil {
		t.Fatal(err)
	}
	b.Put("a", []byte("old"))
	b.Put("a", []byte("new"))
	b.expect(variables{"S3_DELETE": "true"}, "new")
	b.expect(variables{"S3_DELETE": "true"})
}

func TestAnotherCharsetIsRefused(t *testing.T) {
	b := newBucket(t, "a", "1")
	b.expect(nil, "1")
	if _, err := b.start(variables{"S3_CHARSET": "EUC-KR"}).All(); err == nil || !strings.Contains(err.Error(), "not with line in EUC-KR") {
		t.Errorf("got %v", err)
	}
}

func TestMetadata(t *testing.T) {
	b := newBucket(t)
	info, err := b.Client.PutObject(t.Context(), b.Bucket, "k", strings.NewReader("hi"), 2, minio.PutObjectOptions{ContentType: "text/plain", UserMetadata: variables{"Team": "ops"}})
	got, readErr := b.start(variables{"S3_INCLUDE_METADATA": "true"}).All()
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for _, want := range []string{`{"s3":{"key":"k","etag":"\"` + info.ETag + `\"","last_modified":"20`, `"content_length":2,"content_type":"text/plain","metadata":{"team":"ops"}}}`} {
		if !strings.Contains(string(got[0].Metadata), want) {
			t.Errorf("%s lacks %s", got[0].Metadata, want)
		}
	}
}

func TestDeleteTakesOnlyWhatIsWholeAndAcknowledged(t *testing.T) {
	cut := gzipped("1\n2\n")
	b := newBucket(t, "good", "0", "cut", cut[:len(cut)-4])
	deleting := variables{"S3_DELETE": "true", "STATE_URL": "s3://" + b.Bucket + "/state"}
	maps.Copy(deleting, b.Variables("STATE_"))
	const checkpoint = "state/default/local/s3/checkpoint-0"

	unacknowledged := b.start(deleting)
	if batch, err := unacknowledged.Read(t.Context(), 10, time.Minute); len(batch.Messages) == 0 || unacknowledged.Close() != nil {
		t.Fatal(err)
	}
	b.expectKeys("cut", "good", checkpoint)
	b.expect(deleting, "0", "1", "2", "_sourcefailure")
	b.expectKeys("cut", checkpoint)
	b.Put("good", []byte("0"))
	b.expect(deleting, "0")
	b.expectKeys("cut", checkpoint)
}

func TestDeleteSparesAReplacement(t *testing.T) {
	b := newBucket(t, "a", "1")
	source := b.start(variables{"S3_DELETE": "true"})
	batch, _ := source.Read(t.Context(), 10, time.Minute)
	b.Put("a", []byte("2"))
	batch.Ack()
	if _, err := source.All(); err != nil {
		t.Fatal(err)
	}
	b.expect(variables{"S3_DELETE": "true"}, "2")
	b.expectKeys()
}

func TestFailedDeleteIsToldAndDoneLater(t *testing.T) {
	b := newBucket(t, "a", "1")
	b.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			testserver.Refuse(w, http.StatusForbidden, "AccessDenied")
		}
		return r.Method == http.MethodDelete
	})
	if _, err := b.start(variables{"S3_DELETE": "true"}).All(); err == nil || !strings.Contains(err.Error(), "not all that was read is deleted") {
		t.Errorf("got %v", err)
	}
	b.Intercept(nil)
	b.expect(variables{"S3_DELETE": "true"})
	b.expectKeys()
}

// numbered returns lines that do not compress well.
func numbered(count int) (lines []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range count {
		lines = append(lines, fmt.Sprintf("%d-%x", n, random.Uint64()))
	}
	return lines
}

func TestRestartAndOutageInMidObjectRepeatNothing(t *testing.T) {
	lines := numbered(60_000)
	text := strings.Join(lines, "\n")
	for name, content := range map[string]string{"plain": text, "gzip": gzipped(text)} {
		t.Run(name, func(t *testing.T) {
			b := newBucket(t, "big", content)
			source := b.start(nil)
			var got []string
			for len(got) < 20_000 { // in whole batches, as a checkpoint lies between two
				batch, err := source.Read(t.Context(), 1000, time.Minute)
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, nodetest.Texts(batch.Messages)...)
				batch.Ack()
			}
			if err := source.Close(); err != nil {
				t.Fatal(err)
			}
			b.DownAfter(len(content) / 2)
			go func() {
				for !b.IsDown() && t.Context().Err() == nil {
					time.Sleep(100 * time.Millisecond)
				}
				b.SetDown(false)
			}()
			rest, err := b.start(nil).All()
			if got = append(got, nodetest.Texts(rest)...); err != nil || !slices.Equal(got, lines) {
				t.Errorf("got %d lines of %d, and %v", len(got), len(lines), err)
			}
		})
	}
}

func TestBatchGivesUp(t *testing.T) {
	b := newBucket(t, "a", "1")
	for want, settings := range map[string]variables{
		"the credentials are refused":      {"S3_ACCESS_KEY": "hunter2"},
		"the bucket absent does not exist": {"S3_BUCKET": "absent"},
		"gave up after 100ms":              {"S3_GIVE_UP_AFTER": "100ms"},
	} {
		b.SetDown(settings["S3_GIVE_UP_AFTER"] != "")
		b.state = t.TempDir()
		if got, err := b.start(settings).All(); len(got) > 0 || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %d events and %v, want %q", len(got), err, want)
		}
	}
}

// The stored checkpoint has all of "done" and the first line of "half".
func TestCheckpointOfVersion1Opens(t *testing.T) {
	t.Parallel()
	b := &bucket{testserver.NewS3(t), t, t.TempDir()}
	b.Bucket = "numastash-checkpoint-1"
	_ = b.Client.MakeBucket(t.Context(), b.Bucket, minio.MakeBucketOptions{}) // a real server may have it from an earlier run
	b.Put("done", []byte("1\n"))
	b.Put("half", []byte("2\n3\n"))
	if err := os.CopyFS(filepath.Dir(b.checkpoint()), os.DirFS("testdata/version-1")); err != nil {
		t.Fatal(err)
	}
	b.expect(nil, "3")
}
