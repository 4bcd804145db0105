package bench

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/numaproj/numaflow-go/pkg/mapper"

	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// BenchmarkTwoCores compares the throughput on two cores with that on one. Both must write the same bytes.
func BenchmarkTwoCores(b *testing.B) {
	input, verify := generate(b, accessLine, 3**events)
	var first [sha256.Size]byte
	inOneOrder := func(output []byte) error {
		if sum := sha256.Sum256(output); first == [sha256.Size]byte{} {
			first = sum
			return verify(output)
		} else if sum != first {
			return errors.New("its output differs from the first")
		}
		return nil
	}
	on := func(cores string) job {
		j := chain(b, accessSteps, input, inOneOrder)
		j.args = append([]string{"taskset", "-c", cores, "sh", "-c", `exec "$@" <"$0"`, input}, j.args...) // cat would take a share of the cores
		return j
	}
	costs := compare(b, on("0"), on("0,1"))
	b.ReportMetric(microseconds(costs[0].wall, 3**events), "one-µs")
	b.ReportMetric(microseconds(costs[1].wall, 3**events), "two-µs")
	b.ReportMetric(float64(costs[0].wall)/float64(costs[1].wall), "gain")
}

// BenchmarkRun compares the CPU time of file → chain → file with that of the chain under --local.
func BenchmarkRun(b *testing.B) {
	input, verify := generate(b, accessLine, *events)
	run := job{input: os.DevNull, verify: verify, args: []string{
		binary(b), "run", absolute(b, "testdata/pipeline.yaml"), "--set", "in.FILE_PATH=" + input, "--set", "parse.CHAIN_STEPS=" + accessSteps,
	}}
	costs := compare(b, chain(b, accessSteps, input, verify), run)
	b.ReportMetric(microseconds(costs[0].cpu, *events), "local-µs")
	b.ReportMetric(microseconds(costs[1].cpu, *events), "run-µs")
	b.ReportMetric(float64(costs[1].cpu)/float64(costs[0].cpu), "ratio")
	b.ReportMetric(float64(costs[1].wall)/float64(costs[0].wall), "wall-ratio")
	b.ReportMetric(costs[1].peakMiB, "peak-MiB")
}

// serveIdleMap is the SDK alone, answering each message with itself.
func serveIdleMap(ctx context.Context, dir string) int {
	echo := mapper.MapperFunc(func(_ context.Context, keys []string, d mapper.Datum) mapper.Messages {
		return mapper.Messages{mapper.NewMessage(d.Value()).WithKeys(keys)}
	})
	if mapper.NewServer(echo, mapper.WithSockAddr(wire.Map.Endpoint().Socket(dir)), mapper.WithServerInfoFilePath(dir+"/info")).Start(ctx) != nil {
		return 1
	}
	return 0
}

// BenchmarkSocket compares the CPU time of the serving process, in batches of Numaflow's default size, and then in others.
func BenchmarkSocket(b *testing.B) {
	const small, usual, large = 10, 500, 2000
	input, _ := generate(b, accessLine, large)
	lines, err := os.ReadFile(input)
	check(b, err)
	messages := nodetest.Messages(strings.Split(strings.TrimSpace(string(lines)), "\n")...)
	chainOf := func(steps string) harness.Command {
		return harness.Command{Path: binary(b), Args: []string{"map", "chain"}, Env: map[string]string{"CHAIN_STEPS": steps}}
	}
	serve := func(command harness.Command, batchSize int, want string) time.Duration {
		before := childrenTime(b)
		m, err := harness.StartMap(b.Context(), command)
		check(b, err)
		for range *events / batchSize {
			out, _, err := m.Map(b.Context(), messages[:batchSize])
			if check(b, err); len(out) != batchSize || !bytes.Contains(out[0].Payload, []byte(want)) {
				b.Fatalf("got %d outputs, the first %s", len(out), out[0].Payload)
			}
		}
		check(b, m.Close())
		return childrenTime(b) - before
	}
	idle, ours, access := time.Hour, time.Hour, time.Hour
	for range *runs {
		idle = min(idle, serve(harness.Command{Path: absolute(b, os.Args[0])}, usual, "HTTP/1.1"))
		ours = min(ours, serve(chainOf("- mutate: {}"), usual, "HTTP/1.1"))
		access = min(access, serve(chainOf(accessSteps), usual, "@timestamp"))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(microseconds(idle, *events), "idle-µs")
	b.ReportMetric(microseconds(ours, *events), "our-idle-µs")
	b.ReportMetric(microseconds(access, *events), "access-µs")
	b.ReportMetric(float64(access)/float64(idle), "ratio")
	b.ReportMetric(float64(access)/float64(ours), "ratio-to-ours")
	for _, size := range []int{small, large} {
		b.ReportMetric(microseconds(serve(chainOf(accessSteps), size, "@timestamp"), *events), fmt.Sprintf("batches-of-%d-µs", size))
	}
}

func childrenTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
