package httpclient_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/numastash/numastash/pkg/client/httpclient"
)

func TestABodyOfAnySizeArrivesWhole(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer echo.Close()
	client := httpclient.New(httpclient.Connection{}, 8<<20)
	defer client.Close()
	for _, size := range []int{0, 1, 4096, 4097, 5 << 20, 100} {
		body := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(body)
		reply, err := client.Do(t.Context(), httpclient.JSON(http.MethodPost, echo.URL, body))
		if err != nil || !bytes.Equal(reply.Body, body) {
			t.Fatalf("%d bytes did not come back: %v", size, err)
		}
	}
}
