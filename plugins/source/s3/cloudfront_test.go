package s3_test

import (
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
)

const cloudFrontHeader = "#Version: 1.0\n#Fields: date time\n"

func TestCloudFrontHeaderDescribesOnlyItsOwnObject(t *testing.T) {
	for name, c := range map[string]struct{ ecs, first, metadata, second string }{
		"legacy": {"disabled", `{"message":"a","cloudfront_version":"1.0","cloudfront_fields":"date time"}`, `{"s3":{"key":"1"}}`, `{"message":"#b"}`},
		"ECS": {
			"v8", `{"message":"a","event":{"original":"a"}}`, `{"s3":{"key":"1","cloudfront":{"version":"1.0","fields":"date time"}}}`,
			`{"message":"#b","event":{"original":"#b"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBucket(t, "1", cloudFrontHeader+"a\n", "2", "#b\n")
			got, err := b.start(variables{"S3_CLOUDFRONT_HEADER": "true", "S3_ECS_COMPATIBILITY": c.ecs}).All()
			if err != nil || len(got) != 2 || string(got[0].Payload) != c.first || string(got[0].Metadata) != c.metadata || string(got[1].Payload) != c.second {
				t.Errorf("got %s and %v", nodetest.Payloads(got), err)
			}
		})
	}
}

func TestCloudFrontHeaderIsKnownAfterARestart(t *testing.T) {
	text := cloudFrontHeader + strings.Join(numbered(5000), "\n")
	for name, content := range map[string]string{"plain": text, "gzip": gzipped(text)} {
		t.Run(name, func(t *testing.T) {
			b, settings := newBucket(t, "big", content), variables{"S3_CLOUDFRONT_HEADER": "true"}
			source := b.start(settings)
			first, err := source.Read(t.Context(), 1000, time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			first.Ack()
			if err := source.Close(); err != nil {
				t.Fatal(err)
			}
			rest, err := b.start(settings).All()
			if err != nil || len(first.Messages)+len(rest) != 5000 || !strings.Contains(string(rest[0].Payload), `"cloudfront_fields":"date time"`) {
				t.Errorf("got %d events, then %d, and %v", len(first.Messages), len(rest), err)
			}
		})
	}
}
