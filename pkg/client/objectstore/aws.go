package objectstore

import (
	"net/http"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/numastash/numastash/pkg/config"
)

// AWSCredentials gives Amazon's other services the credentials that a bucket would get from the AWS_ variables,
// the shared credentials file or a web identity. It returns nil if there are none, and never asks instance metadata.
func AWSCredentials(variables *config.Variables, region string, timeout time.Duration) (*credentials.Credentials, error) {
	return new(Connection).credentials(variables, region, &http.Client{Timeout: timeout})
}
