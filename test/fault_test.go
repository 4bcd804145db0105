package test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/s3"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

var (
	faultEvents = flag.Int("fault.events", 20_000, "how many events the fault suite sends; it kills a process for about every thousand")
	faultSeed   = flag.Uint64("fault.seed", 1, "the seed of its faults")
)

func TestNothingIsLostUnderFaults(t *testing.T) {
	t.Parallel()
	expectNoLoss(t, runUnderFaults(t, "s3", *faultEvents, 1, newFaultKafka(t)))
}

func TestNothingIsLostUnderFaultsWithPacks(t *testing.T) {
	t.Parallel()
	expectNoLoss(t, runUnderFaults(t, "s3", *faultEvents, 50, newFaultKafka(t)))
}

func expectNoLoss(t *testing.T, r faultReport) {
	t.Logf("%d events, %d kills, %d outages (%d in mid-reply), %d restarts of the broker: %d missing, %d duplicates, in %d objects",
		*faultEvents, r.kills, r.outages, r.cuts, r.restarts, r.missing, r.duplicates, r.objects)
	if r.missing > 0 || r.kills < *faultEvents/2000 {
		t.Error("events are missing, or there were too few kills")
	}
}

func TestFaultSuiteCatchesASourceThatCommitsOnRead(t *testing.T) {
	t.Parallel()
	r := runUnderFaults(t, "hasty", 10_000, 1, faultKafka{Kafka: testserver.NewKafka(t)})
	if r.missing == 0 {
		t.Errorf("nothing is missing after %d kills", r.kills)
	}
}

// hasty is the s3 source with the fault that the suite must catch: its checkpoint moves when it has read.
var hasty = node.DefineSource(node.Info{Name: "hasty", Batch: true}, func(_ struct{}, setup *node.Setup) (node.Source, error) {
	feed, err := (&node.Host{Catalog: nodetest.Catalog(), Variables: setup.Variables()}).NewFeed(s3.Node)
	return hastySource{feed}, err
})

type hastySource struct{ inner *node.Feed }

func (s hastySource) Read(ctx context.Context, out *node.Output) error {
	for {
		batch, err := s.inner.Read(ctx, 500, time.Hour)
		if err != nil {
			return map[bool]error{false: err}[errors.Is(err, io.EOF)]
		}
		batch.Ack()
		if err := out.Send(batch.Messages...); err != nil {
			return err
		}
	}
}

type faultReport struct {
	kills, outages, cuts, restarts, missing, duplicates, objects int
}

type faultKafka struct {
	*testserver.Kafka
	access  map[string]string // the nodes' way in
	restart func()            // nil for kfake
}

// newFaultKafka starts a real broker if Kafka is installed, which the nodes reach by SCRAM over TLS.
func newFaultKafka(t *testing.T) faultKafka {
	if os.Getenv("TEST_KAFKA_LIBS") == "" {
		return faultKafka{Kafka: testserver.NewKafka(t)}
	}
	_, certificate, key := testserver.MutualTLS(t)
	broker := testserver.NewKafkaBroker(t, certificate, key)
	access := append(testkit.KafkaPasswordLogin("SCRAM-SHA-512", testserver.KafkaPassword),
		"BROKERS="+broker.SASLOverTLS, "SECURITY_PROTOCOL=SASL_SSL", "TLS_CA_FILE="+testkit.WriteFile(t, t.TempDir(), "cert", certificate))
	return faultKafka{broker.Kafka, testkit.KafkaOptions(access...), broker.Restart}
}

// runUnderFaults sends numbered events along S3 → Kafka → S3. One pod does the first half, and
// two the second, of which one dies for good. Checkpoints and journals are in the same S3.
func runUnderFaults(t *testing.T, sourceNode string, events, packEvents int, brokers faultKafka) faultReport {
	bucket := testserver.NewS3(t)
	topic := brokers.NewTopic(4)
	fillWithNumbers(t, bucket, events)
	variables := func(own ...string) map[string]string {
		all := map[string]string{"S3_BUCKET": bucket.Bucket, "STATE_URL": "s3://" + bucket.Bucket + "/state", "KAFKA_BROKERS": brokers.Brokers}
		maps.Copy(all, brokers.access)
		maps.Copy(all, bucket.Variables("S3_"))
		maps.Copy(all, bucket.Variables("STATE_"))
		for i := 0; i < len(own); i += 2 {
			all[own[i]] = own[i+1]
		}
		return all
	}
	chaos := newChaos(t, *faultSeed, packEvents, &bucket.Gate, &brokers.Gate)
	first := chaos.newPod(
		testkit.Command("source "+sourceNode, variables("S3_PREFIX", "in/", "S3_CODEC", "json", "S3_MODE", "batch", "STATE_INTERVAL", "20ms", "NUMAFLOW_VERTEX_NAME", "in")),
		testkit.Command("sink kafka", variables("KAFKA_TOPIC", topic, "KAFKA_MESSAGE_KEY", "%{n}")))
	second := func(replica string) *pod {
		return chaos.newPod(
			testkit.Command("source kafka", variables("KAFKA_TOPICS", topic, "KAFKA_GROUP_ID", topic, "KAFKA_AUTO_OFFSET_RESET", "earliest",
				"KAFKA_SESSION_TIMEOUT_MS", testserver.KafkaSessionTimeout, "KAFKA_AUTO_COMMIT_INTERVAL_MS", "50")),
			testkit.Command("sink s3", variables("S3_PREFIX", "out/", "S3_ENCODING", "gzip", "S3_SIZE_FILE", "100000", "S3_TIME_FILE", "2s",
				"S3_JOURNAL_STALE_AFTER", "2s", "NUMAFLOW_VERTEX_NAME", "out", "NUMAFLOW_REPLICA", replica)))
	}
	survivor, doomed := second("0"), second("1")

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute+time.Duration(events)*3*time.Millisecond)
	defer stop()
	var pods sync.WaitGroup
	defer pods.Wait()
	defer stop()
	var arrived sync.Map
	note := func(payload []byte) { arrived.Store(string(payload), true) }
	pods.Go(func() { survivor.run(ctx, note, func() bool { return false }) })
	pods.Go(func() {
		// It dies just after an answer, so its journal holds what no other place does.
		doomed.run(ctx, note, func() bool { return doomed.stored >= events/10 })
		doomed.killForGood()
	})
	halfway := make(chan struct{})
	var sending sync.WaitGroup
	defer sending.Wait()
	defer stop()
	sending.Go(func() {
		reachHalfway := sync.OnceFunc(func() { close(halfway) })
		defer reachHalfway()
		first.run(ctx, func([]byte) {}, func() bool {
			if first.stored >= events/2 {
				reachHalfway()
			}
			return first.isExhausted(ctx)
		})
	})
	<-halfway
	restarts := 0
	if brokers.restart != nil {
		brokers.restart()
		restarts++
	}
	sending.Wait()

	var produced []string
	chaos.whileCalm(func() { produced = brokers.Values(topic) })
	await(ctx, t, "all that is in Kafka reaches the s3 sink", func() bool {
		for len(produced) > 0 {
			if _, ok := arrived.Load(produced[0]); !ok {
				return false
			}
			produced = produced[1:]
		}
		return true
	})
	chaos.end()
	await(ctx, t, "the journals are uploaded", func() bool {
		for _, content := range bucket.Objects("state/default/local/out/journal/") {
			if bytes.HasPrefix(content, []byte("numastash segment")) {
				return false
			}
		}
		return true
	})
	if !doomed.isGone() {
		t.Error("the replica that should die for good got too few events")
	}
	report := chaos.report()
	report.restarts = restarts
	countArrivals(t, bucket, events, &report)
	return report
}

func await(ctx context.Context, t *testing.T, what string, holds func() bool) {
	t.Helper()
	for !holds() {
		if time.Sleep(100 * time.Millisecond); ctx.Err() != nil || t.Failed() {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// fillWithNumbers makes one object of half the events, and small ones of the rest.
func fillWithNumbers(t *testing.T, bucket *testserver.S3, events int) {
	var lines strings.Builder
	for n := range events {
		fmt.Fprintf(&lines, `{"n":%d,"padding":"%x"}`+"\n", n, uint64(n)*0x9E3779B97F4A7C15)
		if n >= events/2 && n%700 == 0 || n == events-1 {
			bucket.Put(fmt.Sprintf("in/%07d.gz", n), testkit.Gzip(t, lines.String()))
			lines.Reset()
		}
	}
}

func countArrivals(t *testing.T, bucket *testserver.S3, events int, report *faultReport) {
	copies := make([]int, events)
	for key, content := range bucket.Objects("out/") {
		if report.objects++; bucket.Writes(key) > 1 {
			t.Errorf("%s was written %d times", key, bucket.Writes(key))
		}
		test := exec.Command("gzip", "-t")
		test.Stdin = bytes.NewReader(content)
		testkit.Check(t, test.Run())
		text, err := gzip.NewReader(bytes.NewReader(content))
		testkit.Check(t, err)
		for lines := json.NewDecoder(text); lines.More(); {
			var line struct{ N *int }
			testkit.Check(t, lines.Decode(&line))
			if line.N == nil {
				t.Fatalf("%s holds an event without a number", key)
			}
			copies[*line.N]++
		}
	}
	for _, count := range copies {
		report.missing, report.duplicates = report.missing+max(1-count, 0), report.duplicates+max(count-1, 0)
	}
}
