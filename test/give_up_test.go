package test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/cef"
	"github.com/numastash/numastash/plugins/filter/cipher"
	"github.com/numastash/numastash/plugins/filter/model"
	"github.com/numastash/numastash/test/testserver"
)

func TestFiltersGiveUpOnTheirService(t *testing.T) {
	t.Parallel()
	url := new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	for _, c := range []struct {
		filter    *node.Definition
		variables map[string]string
	}{
		{cef.Node, map[string]string{"CEF_SCHEMA_REGISTRY_URL": url, "CEF_SCHEMA_NAME": "s"}},
		{model.Node, map[string]string{"MODEL_ENDPOINT": url, "MODEL_NAME": "m", "MODEL_INPUTS": "{x: a}"}},
		{cipher.Node, map[string]string{"CIPHER_MODE": "encrypt", "CIPHER_ENDPOINT": url, "CIPHER_APPKEY": "hush", "CIPHER_KEY_ID": "k", "CIPHER_KEY_VERSION": "1"}},
	} {
		t.Run(c.filter.Name, func(t *testing.T) {
			c.variables["NUMASTASH_GIVE_UP_AFTER"] = "50ms"
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			out, _, err := nodetest.Mapper(t, c.filter, c.variables).Map(ctx, nodetest.Messages(`{"a":1,"message":"x"}`, `{"a":2,"message":"y"}`))
			if len(out) > 0 || err == nil || !strings.Contains(err.Error(), "gave up after 50ms") {
				t.Errorf("got %q and %v", nodetest.Payloads(out), err)
			}
		})
	}
}
