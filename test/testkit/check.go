package testkit

import (
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test, and lets it go on, unless the two are deeply equal.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// Await waits up to a minute for a condition.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// WatchedHost returns a host, and a check of how many warnings of a loss it has counted and of what its log says.
func WatchedHost(t *testing.T, variables map[string]string) (host *node.Host, expect func(count, logged string)) {
	log := &SharedText{}
	var warnings atomic.Int64
	count := func(tally node.Tally) { warnings.Add(int64(tally.LossWarnings)) }
	host = &node.Host{
		Variables: config.NewVariables(variables, nil), Catalog: nodetest.Catalog(), Log: slog.New(slog.NewTextHandler(log, nil)),
		Metrics: func(node.Measured) node.Counters { return count },
	}
	return host, func(count, logged string) {
		t.Helper()
		if got := fmt.Sprint(warnings.Load()); got != count || !strings.Contains(log.String(), logged) {
			t.Errorf("want %s and %q, got %s and the log:\n%s", count, logged, got, log)
		}
	}
}
