package file_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
)

// containerLog returns the lines that a runtime writes for some events, with long lines in parts and the two streams mixed.
func containerLog(random *rand.Rand, isDocker bool) (lines, events []string) {
	var streams [2][]string
	for n := range 60 {
		text := []string{
			fmt.Sprint("plain ", n),
			fmt.Sprintf(`{"n":%d,"text":"%s"}`, n, strings.Repeat("long ", 20)),
			fmt.Sprintf("java.lang.IllegalStateException: %d\n\tat Shop.sell(Shop.java:7)\nCaused by: java.io.IOException: %s\n\t... 3 more", n, strings.Repeat("x", 50)),
		}[random.IntN(3)]
		i := random.IntN(2)
		stream := []string{"stdout", "stderr"}[i]
		events = append(events, stream+" "+text)
		for line := range strings.Lines(text + "\n") {
			for part := range slices.Chunk([]byte(line), 30) {
				content, isLast := strings.CutSuffix(string(part), "\n")
				written := fmt.Sprintf("2026-03-04T05:06:07Z %s P %s\n", stream, content)
				if isDocker {
					written = fmt.Sprintf(`{"log":%q,"stream":%q,"time":"2026-03-04T05:06:07Z"}`+"\n", part, stream)
				} else if isLast {
					written = strings.Replace(written, " P ", " F ", 1)
				}
				streams[i] = append(streams[i], written)
			}
		}
	}
	for len(streams[0])+len(streams[1]) > 0 {
		if i := random.IntN(2); len(streams[i]) > 0 {
			lines, streams[i] = append(lines, streams[i][0]), streams[i][1:]
		}
	}
	return lines, events
}

// rotateContainerLog does as the kubelet: it compresses the files of earlier rotations, which gives them a new time, and renames the log.
func (s *script) rotateContainerLog(rotations int) {
	name := func(n int) string { return fmt.Sprintf("0.log.20260304-0506%02d", n) }
	if rotations > 0 {
		s.play("gzip|"+name(rotations-1)+"|tmp", "rename|tmp|"+name(rotations-1)+".gz", "delete|"+name(rotations-1))
	}
	s.play("rename|0.log|"+name(rotations), "write|0.log|")
}

func TestContainerLogsGiveWholeEventsAcrossRestartsAndRotations(t *testing.T) {
	t.Parallel()
	var seeds sync.WaitGroup // they mostly wait, so all run at once
	for seed := range uint64(12) {
		seeds.Go(func() { t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { followContainerLog(t, seed) }) })
	}
	seeds.Wait()
}

func stdoutLine(text string) string {
	return "2026-03-04T05:06:07Z stdout " + text + "\n"
}

func (s *script) runFirstPass() []event.Message {
	messages := s.takeForSurveys(1)
	more, err := s.source.Take(1, 200*time.Millisecond)
	testkit.Check(s.t, err)
	return append(messages, more...)
}

// The last rotation deletes the file that the source has open, and compression has given an older one a later time.
func TestALineStaysWholeAcrossTwoRotationsBetweenTwoLooks(t *testing.T) {
	t.Parallel()
	s := &script{t: t, dir: t.TempDir() + "/"}
	s.variables = map[string]string{"FILE_PATH": s.dir + "*.log", "FILE_MODE": "streaming", "FILE_INTERVAL": "800ms", "FILE_CODEC": "cri", "STATE_URL": "file://" + t.TempDir()}
	var taken []string
	expect := func(want string) {
		if len(taken) == 0 {
			taken = testkit.Received(t, s.source, 1)
		}
		if !strings.HasPrefix(taken[0], `{"message":"`+want+`"`) {
			t.Fatalf("got %s, want %s", taken[0], want)
		}
		taken = taken[1:]
	}
	s.play("write|0.log|"+stdoutLine("F first"), "start")
	expect("first")
	s.play("stop")
	for n, line := range []string{"F second", "P a"} {
		s.play("append|0.log|" + stdoutLine(line))
		s.rotateContainerLog(n)
	}
	// It waits for the compressed file to be quiet. After the second start, it has only the log open.
	for _, steps := range [][]string{{"start"}, {"stop", "append|0.log|" + stdoutLine("P b"), "start"}} {
		s.play(steps...)
		taken = append(taken, nodetest.Payloads(s.runFirstPass())...) // on a slow machine the wait is over
	}
	for n, line := range []string{"P c", "F d"} {
		s.rotateContainerLog(2 + n)
		s.play("append|0.log|" + stdoutLine(line))
	}
	expect("second")
	expect("abcd")
}

// The checkpoint knows an empty log. A later one takes its place, and is rotated before the files between them are read.
func TestALogStaysTheYoungestOfItsFilesOnceItIsRotated(t *testing.T) {
	t.Parallel()
	s := &script{t: t, dir: t.TempDir() + "/"}
	s.variables = map[string]string{"FILE_PATH": s.dir + "*.log", "FILE_MODE": "streaming", "FILE_INTERVAL": "800ms", "FILE_CODEC": "cri", "STATE_URL": "file://" + t.TempDir()}
	s.play("write|0.log|", "start")
	s.runFirstPass()
	s.play("stop", "write|tmp|"+stdoutLine("P a"), "gzip|tmp|0.log.20260304-050600.gz", "append|0.log|"+stdoutLine("P b"), "start")
	s.runFirstPass()
	s.play("rename|0.log|0.log.20260304-050601", "write|0.log|"+stdoutLine("F c"))
	messages, err := s.source.Take(1, 20*time.Second)
	testkit.Check(t, err)
	if got := strings.Join(nodetest.Payloads(messages), ""); !strings.HasPrefix(got, `{"message":"abc"`) {
		t.Errorf("got %s", got)
	}
}

func followContainerLog(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	lines, want := containerLog(random, seed%3 == 0)
	s := &script{t: t, dir: t.TempDir() + "/shop_web-1_4f2a/app/"}
	s.variables = map[string]string{
		"FILE_PATH": s.dir + "*.log", "FILE_MODE": "streaming", "FILE_INTERVAL": "800ms", "STATE_URL": "file://" + t.TempDir(),
		"FILE_CODEC": "cri", "FILE_CRI_JSON_FIELD": "json", "FILE_MULTILINE_PATTERN": `^\s|^Caused by: `,
	}
	testkit.Check(t, os.MkdirAll(s.dir, 0o700))
	// The first event shows that the source has started. What is rotated before that is not its business.
	s.play("write|0.log|"+stdoutLine("F first")+stdoutLine("F second"), "start")
	want = append(want, "stdout first", "stdout second")
	var got []string
	take := func(count int, within time.Duration) {
		messages, err := s.source.Take(count, within)
		testkit.Check(t, err)
		for _, payload := range nodetest.Payloads(messages) {
			var e struct {
				Stream, Message string
				JSON            json.RawMessage
				Kubernetes      struct{ Namespace string }
			}
			testkit.Check(t, json.Unmarshal([]byte(payload), &e))
			testkit.Equal(t, "the namespace of "+payload, e.Kubernetes.Namespace, "shop")
			got = append(got, e.Stream+" "+e.Message+string(e.JSON))
		}
	}
	take(1, 20*time.Second)
	for rotations := 0; len(lines) > 0; {
		count := min(1+random.IntN(30), len(lines))
		testkit.Check(t, s.do("append", "0.log|"+strings.Join(lines[:count], "")))
		lines = lines[count:]
		switch random.IntN(4) {
		case 0:
			s.play("restart")
			take(len(want), 50*time.Millisecond)
		case 1:
			take(len(want), 850*time.Millisecond)
		case 2:
			s.rotateContainerLog(rotations)
			rotations++
		}
	}
	for deadline := time.Now().Add(20 * time.Second); len(got) < len(want) && time.Now().Before(deadline); {
		take(1, 100*time.Millisecond)
	}
	slices.Sort(got)
	slices.Sort(want)
	testkit.Equal(t, "events", got, want)
}
