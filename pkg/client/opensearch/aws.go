package opensearch

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/signer"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

// AWS is the settings of Amazon OpenSearch Service.
type AWS struct {
	AuthType        string        `default:"basic" oneof:"basic,aws_iam" desc:"With aws_iam, requests are signed for Amazon OpenSearch Service."`
	Region          string        `desc:"For aws_iam, the region. The default is the one in the host's name, then AWS_REGION, then us-east-1."`
	ServiceName     string        `desc:"For aws_iam, the service: es by default, or aoss for OpenSearch Serverless."`
	AccessKey       config.Secret `desc:"For aws_iam, the access key. Without one, the AWS_ variables, the shared credentials file and web identity are tried, in this order."`
	SecretKey       config.Secret `desc:"The secret key."`
	SessionToken    config.Secret `desc:"The token of temporary credentials."`
	InstanceProfile bool          `default:"false" desc:"Whether the credentials of the instance, task or pod identity may be asked for, after all others."`
}

// signer returns nil unless requests are to be signed.
func (a AWS) signer(host string, variables *config.Variables) (func(*http.Request, []byte) error, error) {
	if a.AuthType != "aws_iam" {
		if a != (AWS{AuthType: a.AuthType}) {
			return nil, config.Wrongf("AUTH_TYPE", "must be aws_iam for REGION, SERVICE_NAME and Amazon's credentials to be used")
		}
		return nil, nil
	}
	if named := regexp.MustCompile(`\.([a-z-]+-\d+)\.(es|aoss)\.amazonaws\.`).FindStringSubmatch(host); named != nil {
		a.Region, a.ServiceName = cmp.Or(a.Region, named[1]), cmp.Or(a.ServiceName, named[2])
	}
	region := cmp.Or(a.Region, variables.Get("AWS_REGION"), variables.Get("AWS_DEFAULT_REGION"), "us-east-1")
	login := objectstore.Connection{AccessKey: a.AccessKey, SecretKey: a.SecretKey, SessionToken: a.SessionToken, InstanceProfile: a.InstanceProfile}
	credentials, err := login.AWSCredentials(variables, region, time.Minute)
	return func(request *http.Request, body []byte) error {
		if credentials == nil { // which is no error on a laptop that only validates
			return retry.Misconfigured(errors.New("AUTH_TYPE=aws_iam found no credentials; set ACCESS_KEY and SECRET_KEY, a web identity or INSTANCE_PROFILE"))
		}
		keys, err := credentials.GetWithContext(nil)
		if err != nil {
			return fmt.Errorf("AWS gave no credentials: %w", err)
		}
		request.Header.Set("X-Amz-Content-Sha256", fmt.Sprintf("%x", sha256.Sum256(body)))
		if request.URL.Scheme == "https" {
			request.Host = strings.TrimSuffix(request.Host, ":443")
		}
		// The copy shares the headers. Every service but S3 signs a path that is escaped twice.
		signed := *request
		signed.URL = new(*request.URL)
		signed.URL.Path = request.URL.EscapedPath()
		signer.SignV4WithServiceType(signed, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, region, cmp.Or(a.ServiceName, "es"))
		return nil
	}, err
}
