package testkit

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// Listen starts a listener in this process, from options without their prefix. Its clock stands on 4 March 2026.
func Listen(t testing.TB, d *node.Definition, options map[string]string) (source *nodetest.Source, address string) {
	t.Helper()
	port, variables := conformance.FreePort(t), map[string]string{"NUMASTASH_NOW": "2026-03-04T05:06:07Z"}
	all := map[string]string{"PORT": port}
	maps.Copy(all, options)
	for name, value := range all {
		variables[config.Prefix(d.Name)+name] = value
	}
	source = nodetest.StartSource(t, d, variables)
	Check(t, source.Start())
	return source, "127.0.0.1:" + port
}

// Received returns the payloads of the next events, and fails the test if fewer come.
func Received(t testing.TB, source *nodetest.Source, count int) []string {
	t.Helper()
	messages, err := source.Take(count, 20*time.Second)
	if err != nil || len(messages) < count {
		t.Fatalf("got %d of %d events (%v): %q", len(messages), count, err, nodetest.Payloads(messages))
	}
	return nodetest.Payloads(messages)
}

// SendText writes a text to a new connection of a network, and closes that.
func SendText(ctx context.Context, network, address, text string) error {
	connection, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return err
	}
	_, err = io.WriteString(connection, text)
	return errors.Join(err, connection.Close())
}
