package main

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
)

func TestLength(t *testing.T) {
	out := nodetest.Map(t, nodetest.Mapper(t, length, map[string]string{"LENGTH_TARGET": "size"}), "hello")
	if got := string(out[0].Payload); got != `{"message":"hello","size":5}` {
		t.Errorf("got %s", got)
	}
}
