package cloudtrail_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/cloudtrail"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, cloudtrail.Node) }

func TestCloudTrailSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server := testserver.NewCloudTrail(t)
		return testkit.PolledOrigin("cloudtrail", &server.Timeline, server.Variables(), map[string]string{"CLOUDTRAIL_START": testkit.AnHourAgo, "CLOUDTRAIL_INTERVAL": "100ms"})
	})
}

func TestAWSCloudTrailSourceConforms(t *testing.T) {
	t.Parallel()
	conformance.Source(t, func(t *testing.T) conformance.Origin {
		server, files := testserver.NewS3(t), 0
		variables := server.Variables("CLOUDTRAIL_")
		variables["CLOUDTRAIL_PROVIDER"], variables["CLOUDTRAIL_BUCKET"], variables["CLOUDTRAIL_INTERVAL"] = "aws", server.Bucket, "20ms"
		return conformance.Origin{
			Command: testkit.Command("source cloudtrail", variables), Outage: &server.Gate, GivesIDs: true,
			Add: func(records []string) {
				files++
				server.Put(strconv.Itoa(files), testkit.Gzip(t, `{"Records":[{"message":"`+strings.Join(records, `"},{"message":"`)+`"}]}`))
			},
		}
	})
}
