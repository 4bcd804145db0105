package state_test

import (
	"errors"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/state"
	"github.com/numastash/numastash/test/testserver"
)

func open(values map[string]string) (state.Store, error) {
	place := map[string]string{"NUMAFLOW_NAMESPACE": "space", "NUMAFLOW_PIPELINE_NAME": "pipe", "NUMAFLOW_VERTEX_NAME": "vertex"}
	maps.Copy(place, values)
	host := node.Host{Variables: config.NewVariables(place, nil), Catalog: nodetest.Catalog()}
	return host.WindowStore(&node.Definition{})
}

func TestStores(t *testing.T) {
	server := testserver.NewS3(t)
	inBucket := map[string]string{"STATE_URL": "s3://" + server.Bucket + "/state/"}
	maps.Copy(inBucket, server.Variables("STATE_"))
	for name, variables := range map[string]map[string]string{"file": {"STATE_URL": "file://" + t.TempDir()}, "s3": inBucket} {
		t.Run(name, func(t *testing.T) {
			store, err := open(variables)
			ctx := t.Context()
			if err != nil {
				t.Fatal(err)
			}
			if _, err := state.ReadAll(ctx, store, "f/a"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a missing blob gives %v", err)
			}
			if err := errors.Join(store.Put(ctx, "f/a", []byte("old")), store.Put(ctx, "f/a", []byte("abcdef")), store.Put(ctx, "f/b", []byte("b")),
				store.Put(ctx, "fx", []byte("x")), store.Delete(ctx, "f/b"), store.Delete(ctx, "f/never")); err != nil {
				t.Fatal(err)
			}
			for _, c := range []struct {
				offset, length int64
				want           string
			}{{0, -1, "abcdef"}, {2, 3, "cde"}, {4, -1, "ef"}, {4, 100, "ef"}, {6, -1, ""}, {1, 0, ""}} {
				if got, err := store.Read(ctx, "f/a", c.offset, c.length); string(got) != c.want || err != nil {
					t.Errorf("%d bytes from %d are %q with %v, want %q", c.length, c.offset, got, err, c.want)
				}
			}
			entries, err := store.List(ctx, "f")
			if err != nil || len(entries) != 1 || entries[0].Name != "f/a" || entries[0].Size != 6 || time.Since(entries[0].Modified).Abs() > time.Minute {
				t.Errorf("the folder holds %v, with %v", entries, err)
			}
			if !strings.HasSuffix(store.Address("f/a"), "/space/pipe/vertex/f/a") {
				t.Errorf("the address is %s", store.Address("f/a"))
			}
		})
	}
}

func TestWrongURLs(t *testing.T) {
	for _, url := range []string{"/var/state", "file://relative/dir", "s3://", "s3://x", "s3://key:hunter2@bucket", "gs://bucket"} {
		if _, err := open(map[string]string{"STATE_URL": url}); err == nil || !strings.HasPrefix(err.Error(), "STATE_URL: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", url, err)
		}
	}
}

func FuzzFormat(f *testing.F) {
	format := state.Format{Name: "test", Version: 1}
	f.Add([]byte("body"), 3, byte(1))
	f.Fuzz(func(t *testing.T, body []byte, at int, flip byte) {
		_, _ = format.Unwrap(body)
		wrapped := format.Wrap(body)
		wrapped[uint(at)%uint(len(wrapped))] ^= flip
		if got, err := format.Unwrap(wrapped); err == nil && string(got) != string(body) || flip == 0 && err != nil {
			t.Errorf("%q gives %q and %v", wrapped, got, err)
		}
	})
}
