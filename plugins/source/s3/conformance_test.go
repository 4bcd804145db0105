package s3_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/s3"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, s3.Node) }

func TestS3SourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server := testserver.NewS3(t)
		variables := server.Variables("S3_")
		variables["S3_BUCKET"], variables["S3_INTERVAL"] = server.Bucket, "20ms"
		objects := 0
		return conformance.Origin{
			Command: testkit.Command("source s3", variables), Outage: &server.Gate, GivesIDs: true,
			Add: func(records []string) {
				objects++
				server.Put(strconv.Itoa(objects), []byte(strings.Join(records, "\n")))
			},
		}
	})
}
