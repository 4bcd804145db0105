package kafka

import (
	"encoding/json"
	"maps"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/twmb/franz-go/pkg/sasl/aws"

	"github.com/numastash/numastash/pkg/config"
)

func TestIAMLoginIsSignedAsFranzGoSignsIt(t *testing.T) {
	for host, token := range map[string]string{
		"b-1.logs.abc123.c2.kafka.eu-west-1.amazonaws.com":            "",
		"boot-abc.c1.kafka-serverless.us-gov-west-1.amazonaws.com":    "a+b/c= d~*",
		"b-2.eu-west-1.abc123.c3.kafka.cn-north-1.amazonaws.com.cn":   "token",
		"b-1.iam.logs.abc.c2.kafka.ap-southeast-2.vpce.amazonaws.com": "token",
	} {
		other := aws.Auth{AccessKey: "AKID", SecretKey: "se/cr+et", SessionToken: token, UserAgent: "numastash"}
		_, payload, err := other.AsManagedStreamingIAMMechanism().Authenticate(t.Context(), host+":9098") // which only signs
		if err != nil {
			t.Fatal(err)
		}
		var want map[string]string
		if err := json.Unmarshal(payload, &want); err != nil {
			t.Fatal(err)
		}
		at, err := time.Parse("20060102T150405Z", want["x-amz-date"])
		if err != nil {
			t.Fatal(err)
		}
		login, err := newIAMLogin([]string{host + ":9098"}, config.NewVariables(map[string]string{"AWS_REGION": "us-east-1"}, nil))
		if err != nil {
			t.Fatal(err)
		}
		got := login.(*iamLogin).presign(credentials.Value{AccessKeyID: "AKID", SecretAccessKey: "se/cr+et", SessionToken: token}, host, at)
		if !maps.Equal(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
}
