// Package objectstore is a bucket of S3, or of a store that speaks its protocol. It wraps
// minio-go so that a cut reply, a stalled one or a cancelled listing is always an error.
package objectstore

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// Connection is the settings that the S3 nodes and the state store share.
type Connection struct {
	Endpoint           string                     `desc:"The server's URL. The default is the provider's own for the region; for Amazon, AWS_ENDPOINT_URL comes first."`
	Region             string                     `desc:"The region. Amazon's default is AWS_REGION, or us-east-1."`
	AccessKey          config.Secret              `desc:"The access key. Without one, the AWS_ variables, the shared credentials file and web identity are tried, in this order."`
	SecretKey          config.Secret              `desc:"The secret key."`
	SessionToken       config.Secret              `desc:"The token of temporary credentials."`
	InstanceProfile    bool                       `default:"false" desc:"Whether the credentials of the instance, task or pod identity may be asked for, after all others."`
	SignatureVersion   string                     `default:"v4" oneof:"v4,v2" desc:"How requests are signed."`
	AdditionalSettings config.Map[string, string] `desc:"Further settings of the client: force_path_style, follow_redirects, retry_limit, http_read_timeout, ssl_verify_peer and unsigned_payload."`
	network.TLSFiles
}

// Bucket is safe for concurrent use. It tries each call once, unless retry_limit says otherwise.
type Bucket struct {
	name       string
	endpoint   string
	core       minio.Core
	extra      additional
	anonymous  bool
	encryption encrypt.ServerSide // nil for the bucket's default
}

// Open checks the settings and returns a bucket. It connects to nothing yet.
// The variables supply those that start with AWS_.
func (c *Connection) Open(bucket string, variables *config.Variables) (*Bucket, error) {
	b := &Bucket{name: bucket}
	region := cmp.Or(c.Region, variables.Get("AWS_REGION"), variables.Get("AWS_DEFAULT_REGION"), "us-east-1")
	endpoint, endpointErr := parseEndpoint(cmp.Or(c.Endpoint, variables.Get("AWS_ENDPOINT_URL_S3"), variables.Get("AWS_ENDPOINT_URL"), amazon("s3", region)))
	var extraErr, bucketErr error
	b.extra, extraErr = parseAdditional(c.AdditionalSettings)
	transport, transportErr := c.newTransport(b.extra)
	keys, credentialsErr := c.credentials(variables, region, &http.Client{Transport: transport})
	if !IsBucketName(bucket) {
		bucketErr = config.Wrongf("BUCKET", "%q is not a bucket's name; that has no s3:// before it and no path after it", bucket)
	}
	if err := errors.Join(config.Wrong("ENDPOINT", endpointErr), config.Wrong("ADDITIONAL_SETTINGS", extraErr), c.CheckTLS(true, ""), transportErr, credentialsErr, bucketErr); err != nil {
		return nil, err
	}
	if c.TLSCertFile != "" && endpoint.Scheme != "https" {
		return nil, config.Wrongf("TLS_CERT_FILE", "needs an endpoint that starts with https://")
	}
	if keys == nil {
		b.anonymous, keys = true, credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
	}
	options := &minio.Options{Creds: keys, Secure: endpoint.Scheme == "https", Region: region, Transport: transport, MaxRetries: 1 + b.extra.retryLimit}
	if b.extra.forcePathStyle {
		options.BucketLookup = minio.BucketLookupPath
	}
	client, err := minio.New(endpoint.Host, options)
	if err != nil {
		return nil, config.Wrong("ENDPOINT", err)
	}
	client.SetS3EnableDualstack(false) // a VPC endpoint has no such name
	b.core, b.endpoint = minio.Core{Client: client}, endpoint.Scheme+"://"+endpoint.Host
	return b, nil
}

// IsBucketName reports whether a bucket could have the name.
func IsBucketName(name string) bool {
	return s3utils.CheckValidBucketName(name) == nil
}

func amazon(service, region string) string {
	host := "https://" + service + "." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		host += ".cn"
	}
	return host
}

func parseEndpoint(text string) (*url.URL, error) {
	endpoint, err := url.Parse(strings.TrimSpace(text))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" || endpoint.RawQuery != "" {
		// The text is not repeated, since it may hold a password.
		return nil, errors.New("must be a URL such as https://host:9000, with no user, bucket or path")
	}
	return endpoint, nil
}

func (c *Connection) newTransport(extra additional) (http.RoundTripper, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Otherwise an object stored with Content-Encoding: gzip would arrive inflated, with another length.
	transport.DisableCompression = true
	transport.MaxIdleConnsPerHost, transport.ForceAttemptHTTP2 = 16, false
	var err error
	if transport.TLSClientConfig, err = c.TLSConfig(); err != nil {
		return nil, err
	}
	transport.TLSClientConfig.InsecureSkipVerify = !extra.verifyPeer
	return &watchdog{next: transport, timeout: extra.readTimeout, followsRedirects: extra.followRedirects}, nil
}

// UseNHN makes this a connection to NHN Cloud's Object Storage, whose endpoint follows from the region.
func (c *Connection) UseNHN() error {
	c.Region = strings.ToUpper(strings.TrimSpace(c.Region)) // it signs with that
	if !nhnRegion.MatchString(c.Region) && (c.Endpoint == "" || c.Region == "") {
		return config.Wrongf("REGION", "must be one of NHN Cloud's, such as KR1, KR2, KR3 or JP1")
	}
	c.Endpoint = cmp.Or(c.Endpoint, "https://"+strings.ToLower(c.Region)+"-api-object-storage.nhncloudservice.com")
	return nil
}

var nhnRegion = regexp.MustCompile(`^[A-Z]{2}\d$`)

// FromLogstash rewrites the options that Logstash's s3 input and output share.
func FromLogstash(d *logstash.Draft) {
	d.Rename("access_key_id", "access_key")
	d.Rename("secret_access_key", "secret_key")
	d.Unsupported("give the pod's service account the role", "role_arn", "role_session_name")
	d.Unsupported("write access_key_id and secret_access_key, which become keys of the Secret", "aws_credentials_file")
	if d.Find("access_key") == nil {
		d.Default("instance_profile", "true")
	}
}
