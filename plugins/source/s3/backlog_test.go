package s3_test

import (
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/test/testkit"
)

func TestTheBacklogIsTheRestOfTheListing(t *testing.T) {
	const lines = 20_000
	text := strings.Repeat(strings.Repeat("x", 99)+"\n", lines)
	source := newBucket(t, "a", text, "b", text).start(variables{"S3_MODE": "streaming"})
	_, err := source.Take(1, time.Minute)
	testkit.Check(t, err)
	if b, size := source.MeasureBacklog(), int64(len(text)); b.Bytes <= size || b.Bytes >= 2*size || b.Lag <= 0 {
		t.Errorf("of two objects of %d bytes, the backlog is %+v", size, b)
	}
	_, err = source.Take(2*lines-1, time.Minute)
	testkit.Check(t, err)
	testkit.Await(t, "an empty backlog", func() bool { return source.MeasureBacklog() == node.Backlog{} })
}
