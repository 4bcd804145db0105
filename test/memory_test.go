package test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// peakMemory runs a source with --local, and reports its peak memory. It must print so many lines.
func peakMemory(b *testing.B, node string, variables map[string]string, wantLines int) {
	source := exec.Command("numastash", "source", node, "--local")
	for name, value := range variables {
		source.Env = append(source.Env, name+"="+value)
	}
	peakMemoryOf(b, source, wantLines)
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

func peakMemoryOf(b *testing.B, command *exec.Cmd, wantLines int) {
	var lines lineCounter
	command.Stdout, command.Stderr = &lines, os.Stderr
	testkit.Check(b, command.Start())
	// The rusage of a child starts at its parent's peak, so the kernel is asked while it lives.
	highWaterMark, peak := regexp.MustCompile(`VmHWM:\s+(\d+)`), 0
	for ; ; time.Sleep(2 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
		groups := highWaterMark.FindSubmatch(status)
		if groups == nil {
			break
		}
		peak, _ = strconv.Atoi(string(groups[1]))
	}
	testkit.Check(b, command.Wait())
	if int(lines) != wantLines {
		b.Fatalf("it printed %d lines, want %d", lines, wantLines)
	}
	b.ReportMetric(float64(peak)/1024, "peak-MiB")
}

func BenchmarkS3SourceMemory(b *testing.B) {
	read := func(b *testing.B, bucket *testserver.S3, lines int) {
		variables := bucket.Variables("S3_")
		variables["S3_BUCKET"], variables["S3_MODE"], variables["STATE_URL"] = bucket.Bucket, "batch", "file://"+b.TempDir()
		b.ResetTimer()
		peakMemory(b, "s3", variables, lines)
	}
	b.Run("a gzipped object of 1 GiB", func(b *testing.B) {
		bucket, random := testserver.NewS3(b), rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		const linesInMember = 100_000
		for range linesInMember {
			fmt.Fprintf(&text, "%x %x %x %x\n", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
		}
		member := testkit.Gzip(b, text.String())
		members := 1<<30/len(member) + 1
		content := bytes.Repeat(member, members)
		_, err := bucket.Client.PutObject(b.Context(), bucket.Bucket, "big", bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{DisableContentSha256: true})
		testkit.Check(b, err)
		read(b, bucket, members*linesInMember)
	})
	b.Run("100,000 objects", func(b *testing.B) {
		bucket := testserver.NewS3(b)
		var puts errgroup.Group
		puts.SetLimit(8)
		for n := range 100_000 {
			puts.Go(func() error {
				line := strings.Repeat("x", 200) + strconv.Itoa(n)
				_, err := bucket.Client.PutObject(b.Context(), bucket.Bucket, fmt.Sprintf("logs/%02d/web-frontend-eu-central-1-%032d.log", n%100, n),
					strings.NewReader(line), int64(len(line)), minio.PutObjectOptions{DisableContentSha256: true})
				return err
			})
		}
		testkit.Check(b, puts.Wait())
		read(b, bucket, 100_000)
	})
}

func BenchmarkCSVFileMemory(b *testing.B) {
	const row = "1001,2026-03-02T09:14:31Z,\"Kettle & Pot, Ltd\",2,19.90,\"fragile,\nthis side up\"\n"
	rows := 1<<30/len(row) + 1
	path := testkit.WriteFile(b, b.TempDir(), "big.csv", "id,placed,customer,quantity,price,note\n"+strings.Repeat(row, rows))
	b.ResetTimer()
	peakMemory(b, "file", map[string]string{"FILE_PATH": path, "FILE_CODEC": "csv", "FILE_CSV_SCHEMA": "{id: long, price: double}"}, rows)
}

func BenchmarkJDBCSourceMemory(b *testing.B) {
	const rows = 1_000_000
	for _, product := range testserver.SQLProducts {
		b.Run(product, func(b *testing.B) {
			db := testserver.NewSQL(b, product)
			db.Exec("CREATE TABLE t (id BIGINT PRIMARY KEY, at DATETIME, total DECIMAL(12, 2), note TEXT)",
				"INSERT INTO t SELECT n, '2026-03-02 09:00:00', n * 0.25, concat('"+strings.Repeat("x", 150)+"', n) FROM "+db.Series(1, rows))
			for _, c := range []struct{ name, column, columnType string }{{"a million rows", "id", "numeric"}, {"a million ties", "at", "timestamp"}} {
				b.Run(c.name, func(b *testing.B) {
					for b.Loop() {
						peakMemory(b, "jdbc", map[string]string{
							"JDBC_CONNECTION_STRING": db.URL, "JDBC_MODE": "batch", "STATE_URL": "file://" + b.TempDir(),
							"JDBC_STATEMENT":       "SELECT * FROM t WHERE " + c.column + " > :sql_last_value",
							"JDBC_TRACKING_COLUMN": c.column, "JDBC_TRACKING_COLUMN_TYPE": c.columnType,
						}, rows)
					}
				})
			}
		})
	}
}
