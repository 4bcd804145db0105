package kafka

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/segmentio/kafka-go/sasl"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/config"
)

// iamLogin is the mechanism AWS_MSK_IAM: a presigned request to connect, sent as JSON.
type iamLogin struct {
	region string
	// credentials is nil if there are none, as on a laptop that only validates.
	credentials *credentials.Credentials
}

// As in b-1.logs.abc123.c2.kafka.eu-west-1.amazonaws.com.
var regionInHost = regexp.MustCompile(`\.([a-z]+(?:-[a-z]+)+-\d+)\.(?:vpce\.)?(?:amazonaws\.|api\.aws)`)

func newIAMLogin(brokers []string, variables *config.Variables) (sasl.Mechanism, error) {
	login := &iamLogin{region: cmp.Or(variables.Get("AWS_REGION"), variables.Get("AWS_DEFAULT_REGION"))}
	if named := regionInHost.FindStringSubmatch(strings.ToLower(strings.Join(brokers, ","))); named != nil {
		login.region = named[1]
	}
	var err error
	login.credentials, err = new(objectstore.Connection).AWSCredentials(variables, login.region, dialTimeout)
	return login, err
}

func (*iamLogin) Name() string { return "AWS_MSK_IAM" }

func (l *iamLogin) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	if l.region == "" {
		return nil, nil, misconfigured("SASL_MECHANISM=aws_msk_iam needs AWS_REGION, since the names in BROKERS hold no region")
	}
	if l.credentials == nil {
		return nil, nil, misconfigured("SASL_MECHANISM=aws_msk_iam found no credentials in the AWS_ variables, the shared credentials file or a web identity")
	}
	keys, err := l.credentials.GetWithContext(nil)
	if err != nil {
		return nil, nil, explained{fmt.Errorf("AWS gave no credentials for the web identity: %w", err)}
	}
	login, err := json.Marshal(l.presign(keys, sasl.MetadataFromContext(ctx).Host, time.Now()))
	return l, login, err
}

// Next ends the login, since a refusal comes as an error.
func (*iamLogin) Next(context.Context, []byte) (bool, []byte, error) {
	return true, nil, nil
}

// presign applies Signature Version 4. minio-go presigns only for S3.
func (l *iamLogin) presign(keys credentials.Value, host string, at time.Time) map[string]string {
	const algorithm = "AWS4-HMAC-SHA256"
	stamp := at.UTC().Format("20060102T150405Z")
	scope := strings.Join([]string{stamp[:8], l.region, "kafka-cluster", "aws4_request"}, "/")
	query := url.Values{
		"Action": {"kafka-cluster:Connect"}, "X-Amz-Algorithm": {algorithm}, "X-Amz-Credential": {keys.AccessKeyID + "/" + scope},
		"X-Amz-Date": {stamp}, "X-Amz-Expires": {"900"}, "X-Amz-SignedHeaders": {"host"},
	}
	if keys.SessionToken != "" {
		query.Set("X-Amz-Security-Token", keys.SessionToken)
	}
	request := fmt.Appendf(nil, "GET\n/\n%s\nhost:%s\n\nhost\n%x", strings.ReplaceAll(query.Encode(), "+", "%20"), host, sha256.Sum256(nil))
	key := []byte("AWS4" + keys.SecretAccessKey)
	for part := range strings.SplitSeq(scope, "/") {
		key = sign(key, part)
	}
	signature := sign(key, fmt.Sprintf("%s\n%s\n%s\n%x", algorithm, stamp, scope, sha256.Sum256(request)))

	login := map[string]string{"version": "2020_10_22", "host": host, "user-agent": "numastash", "x-amz-signature": hex.EncodeToString(signature)}
	for name := range query {
		login[strings.ToLower(name)] = query.Get(name)
	}
	return login
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
