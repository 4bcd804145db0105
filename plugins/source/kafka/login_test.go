package kafka_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// checkKafkaAccess writes an event and reads it back or, if a failure is given, expects that in one line.
func checkKafkaAccess(t *testing.T, k *testserver.Kafka, topic string, options map[string]string, failure string) {
	t.Helper()
	sink, source := testkit.KafkaOptions("BROKERS="+k.Brokers, "TOPIC="+topic), testkit.KafkaSourceEnv(k, topic, testkit.KafkaOptions("MODE=batch"))
	maps.Copy(sink, options)
	maps.Copy(source, options)
	if failure == "" {
		if _, stderr, status := testkit.Run(t, "sink kafka --local", sink, "{\"n\":1}\n"); status != 0 {
			t.Fatal(stderr)
		}
		testkit.Equal(t, "read back", kafkaBatch(t, source), `{"n":1}`)
		return
	}
	_, stderr, status := testkit.Run(t, "source kafka --local", source, "")
	if status != 1 || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, failure) || strings.Contains(stderr, "hush") {
		t.Errorf("want one line with %q, got the status %d:\n%s", failure, status, stderr)
	}
}

func tokenLogin(issuer *testserver.TokenIssuer, more ...string) []string {
	return append([]string{
		"SASL_MECHANISM=OAUTHBEARER", "SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL=" + issuer.URL,
		"SASL_OAUTHBEARER_CLIENT_ID=" + testserver.KafkaUser, "SASL_OAUTHBEARER_CLIENT_SECRET=" + testserver.KafkaPassword,
	}, more...)
}

// fakeLogins has kfake take a mechanism that it lacks, by the rule in accepts.
func fakeLogins(t *testing.T, mechanism string, accepts func(login string) bool) *testserver.Kafka {
	k := testserver.NewFakeKafka(t, kfake.SeedTopics(1, "logs"))
	var logins atomic.Int64
	k.Fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake.KeepControl()
		switch request := request.(type) {
		case *kmsg.SASLHandshakeRequest:
			testkit.Equal(t, "the mechanism", request.Mechanism, mechanism)
			return request.ResponseKind(), nil, true
		case *kmsg.SASLAuthenticateRequest:
			logins.Add(1)
			response := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
			if !accepts(string(request.SASLAuthBytes)) {
				response.ErrorCode = kerr.SaslAuthenticationFailed.Code
			}
			return response, nil, true
		case *kmsg.ProduceRequest:
			testkit.Equal(t, "it has logged in", logins.Load() > 0, true)
		}
		return nil, nil, false
	})
	return k
}

func TestKafkaOAuth(t *testing.T) {
	t.Parallel()
	issuer, away := testserver.NewTokenIssuer(t), testserver.NewTokenIssuer(t)
	away.SetDown(true)
	secure := httptest.NewTLSServer(issuer)
	defer secure.Close()
	overTLS := "SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL=" + secure.URL
	authority := testkit.WriteFile(t, t.TempDir(), "ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	fromFile := func(content string) []string {
		return []string{"SASL_MECHANISM=OAUTHBEARER", "SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL=file://" + testkit.WriteFile(t, t.TempDir(), "token", content)}
	}
	for name, c := range map[string]struct {
		options         []string
		ending, failure string
	}{
		"an endpoint":    {tokenLogin(issuer), "\x01\x01", ""},
		"extensions":     {tokenLogin(issuer, "SASL_OAUTHBEARER_EXTENSIONS={logicalCluster: lkc-1}"), "\x01logicalCluster=lkc-1\x01\x01", ""},
		"over TLS":       {tokenLogin(issuer, overTLS, "SASL_OAUTHBEARER_CA_FILE="+authority), "\x01\x01", ""},
		"not trusted":    {tokenLogin(issuer, overTLS), "", "no TLS with the token endpoint"},
		"a file":         {fromFile("eyJ\r\n"), " eyJ\x01\x01", ""},
		"a file of more": {fromFile("eyJ\x01hush=1"), "", "the token is not one line of text"},
		"a wrong secret": {tokenLogin(issuer, "SASL_OAUTHBEARER_CLIENT_SECRET=hush-wrong"), "", `401 Unauthorized "invalid_client"`},
		"an outage":      {tokenLogin(away, "GIVE_UP_AFTER=1ns"), "", "gave up after 1ns: the token endpoint gave no token"},
		"a refusal":      {tokenLogin(issuer), "never", "refused the login: check that the broker trusts"},
	} {
		t.Run(name, func(t *testing.T) {
			k := fakeLogins(t, "OAUTHBEARER", func(login string) bool {
				return strings.HasPrefix(login, "n,,\x01auth=Bearer eyJ") && strings.HasSuffix(login, c.ending)
			})
			checkKafkaAccess(t, k, "logs", testkit.KafkaOptions(append(c.options, "SECURITY_PROTOCOL=sasl_plaintext")...), c.failure)
		})
	}
	t.Run("Numaflow's own sink", func(t *testing.T) {
		k := fakeLogins(t, "OAUTHBEARER", func(login string) bool { return strings.Contains(login, "auth=Bearer eyJ") })
		path := testkit.WriteFile(t, t.TempDir(), "pipeline.yaml", fmt.Sprintf(`apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata: {name: copy}
spec:
  source: {udsource: {container: {image: numastash, args: [source, stdin]}}}
  sink:
    kafka:
      topic: logs
      brokers: [%s]
      sasl: {mechanism: OAUTHBEARER, oauth: {tokenEndpoint: %q, clientID: {name: access, key: ID}, clientSecret: {name: access, key: SECRET}}}
`, k.Brokers, issuer.URL))
		if _, stderr, status := testkit.Run(t, "run "+path, map[string]string{"ID": testserver.KafkaUser, "SECRET": testserver.KafkaPassword}, "a\n"); status != 0 {
			t.Fatal(stderr)
		}
		testkit.Equal(t, "records", len(k.Values("logs")), 1)
	})
}

// The signature itself is checked in pkg/client/kafka.
func TestKafkaMSKIAM(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ option, failure string }{
		"keys":           {"AWS_SESSION_TOKEN=hush-token", ""},
		"a refusal":      {"AWS_SESSION_TOKEN=hush-stale", "refused the login: check the AWS credentials"},
		"no credentials": {"AWS_ACCESS_KEY_ID=", "found no credentials"},
		"no region":      {"AWS_REGION=", "needs AWS_REGION"},
	} {
		t.Run(name, func(t *testing.T) {
			k := fakeLogins(t, "AWS_MSK_IAM", func(login string) bool {
				var fields map[string]string
				return json.Unmarshal([]byte(login), &fields) == nil && fields["host"] == "127.0.0.1" && fields["x-amz-security-token"] == "hush-token" &&
					strings.HasPrefix(fields["x-amz-credential"], "AKID/") && strings.HasSuffix(fields["x-amz-credential"], "/eu-west-1/kafka-cluster/aws4_request")
			})
			env := testkit.KafkaOptions("SECURITY_PROTOCOL=sasl_plaintext", "SASL_MECHANISM=AWS_MSK_IAM", "AWS_ACCESS_KEY_ID=AKID", "AWS_SECRET_ACCESS_KEY=hush-key",
				"AWS_REGION=eu-west-1", "AWS_DEFAULT_REGION=", "AWS_PROFILE=", "AWS_SHARED_CREDENTIALS_FILE=", "AWS_WEB_IDENTITY_TOKEN_FILE=", c.option)
			env["HOME"] = t.TempDir()
			checkKafkaAccess(t, k, "logs", env, c.failure)
		})
	}
}

func TestKafkaBrokersAsListeners(t *testing.T) {
	t.Parallel()
	k := testserver.NewKafka(t)
	listeners := "PLAINTEXT://" + strings.ReplaceAll(k.Brokers, ",", ", internal_1://")
	for _, brokers := range []string{listeners, "[" + listeners + "]"} {
		checkKafkaAccess(t, k, k.NewTopic(1), testkit.KafkaOptions("BROKERS="+brokers), "")
	}
}

func TestKafkaSecurityOnARealBroker(t *testing.T) {
	t.Parallel()
	_, certificate, key := testserver.MutualTLS(t)
	b := testserver.NewKafkaBroker(t, certificate, key)
	certificateFile, keyFile := testkit.WriteFile(t, t.TempDir(), "cert", certificate), testkit.WriteFile(t, t.TempDir(), "key", key)
	overTLS := func(login []string) []string {
		return append(login, "BROKERS=SASL_SSL://"+b.SASLOverTLS, "SECURITY_PROTOCOL=SASL_SSL", "TLS_CA_FILE="+certificateFile)
	}
	inTheClear := func(login []string) []string {
		return append(login, "BROKERS="+b.SASL, "SECURITY_PROTOCOL=SASL_PLAINTEXT")
	}
	mutual := []string{"BROKERS=" + b.MutualTLS, "SECURITY_PROTOCOL=SSL", "TLS_CA_FILE=" + certificateFile}
	tokenFile := testkit.WriteFile(t, t.TempDir(), "token", b.Issuer.Token("kafka", time.Hour)+"\n")
	const right = testserver.KafkaPassword
	for name, c := range map[string]struct {
		options []string
		failure string
	}{
		"mutual TLS":        {append(mutual, "TLS_CERT_FILE="+certificateFile, "TLS_KEY_FILE="+keyFile), ""},
		"PLAIN":             {overTLS(testkit.KafkaPasswordLogin("PLAIN", right)), ""},
		"SCRAM-SHA-256":     {inTheClear(testkit.KafkaPasswordLogin("SCRAM-SHA-256", right)), ""},
		"SCRAM-SHA-512":     {overTLS(testkit.KafkaPasswordLogin("SCRAM-SHA-512", right)), ""},
		"OAUTHBEARER":       {overTLS(tokenLogin(b.Issuer, "SASL_OAUTHBEARER_EXTENSIONS={logicalCluster: lkc-1}")), ""},
		"a token in a file": {inTheClear([]string{"SASL_MECHANISM=OAUTHBEARER", "SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL=file://" + tokenFile}), ""},
		"wrong PLAIN":       {overTLS(testkit.KafkaPasswordLogin("PLAIN", "hush-wrong")), "refused the login"},
		"wrong SCRAM":       {inTheClear(testkit.KafkaPasswordLogin("SCRAM-SHA-512", "hush-wrong")), "refused the login"},
		"wrong audience":    {overTLS(tokenLogin(b.Issuer, "SASL_OAUTHBEARER_SCOPE=other")), "refused the login"},
		"SASL not offered":  {append(testkit.KafkaPasswordLogin("PLAIN", right), "SECURITY_PROTOCOL=SASL_PLAINTEXT"), "does not offer SASL with plain"},
		"untrusted server":  {mutual[:2], "authority that is not trusted"},
		"no certificate":    {mutual, "TLS: the server refused the connection"},
		"server lacks TLS":  {[]string{"SECURITY_PROTOCOL=SSL", "GIVE_UP_AFTER=1ns"}, "SECURITY_PROTOCOL (now ssl)"},
		"client lacks TLS":  {[]string{"BROKERS=" + b.MutualTLS, "GIVE_UP_AFTER=1ns"}, "SECURITY_PROTOCOL (now plaintext)"},
		"client lacks SASL": {[]string{"BROKERS=" + b.SASL, "GIVE_UP_AFTER=1ns"}, "SECURITY_PROTOCOL (now plaintext)"},
		"missing topic":     {[]string{"TOPICS=lgos"}, "the topic lgos does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			checkKafkaAccess(t, b.Kafka, b.NewTopic(2), testkit.KafkaOptions(c.options...), c.failure)
		})
	}
	t.Run("a stream outlives its tokens", func(t *testing.T) {
		topic, before := b.NewTopic(1), b.Issuer.Issued.Load()
		options := testkit.KafkaOptions(overTLS(tokenLogin(b.Issuer, "SASL_OAUTHBEARER_SCOPE=brief", "SESSION_TIMEOUT_MS=10000"))...)
		r := startKafkaReplica(t, testkit.KafkaSourceEnv(b.Kafka, topic, options))
		for n := 0; b.Issuer.Issued.Load() < before+3; n++ {
			b.Produce(topic, fmt.Sprint(n))
			testkit.Equal(t, "the next record", r.takeText(1), fmt.Sprint(n))
			time.Sleep(200 * time.Millisecond)
		}
	})
}
