package objectstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"

	"github.com/numastash/numastash/pkg/config"
)

// AWSCredentials gives Amazon's other services the credentials that a bucket would get. It returns nil if there are none.
func (c *Connection) AWSCredentials(variables *config.Variables, region string, timeout time.Duration) (*credentials.Credentials, error) {
	return c.credentials(variables, region, &http.Client{Timeout: timeout})
}

// credentials chooses one provider, or none. minio-go's chain would hide a provider's error by going
// on as nobody, and would ask the instance metadata service unbidden.
func (c *Connection) credentials(variables *config.Variables, region string, client *http.Client) (*credentials.Credentials, error) {
	signature := credentials.SignatureV4
	if c.SignatureVersion == "v2" {
		signature = credentials.SignatureV2
	}
	static := func(key, secret, token string) *credentials.Credentials {
		return credentials.NewStatic(strings.TrimSpace(key), strings.TrimSpace(secret), strings.TrimSpace(token), signature)
	}
	secret := func(name string) string {
		value, _ := variables.Secret(name) // an unset one is empty
		return value
	}
	switch {
	case c.AccessKey == "" && (c.SecretKey != "" || c.SessionToken != ""):
		return nil, config.Wrong("ACCESS_KEY", fmt.Errorf("is %w, though a secret key or token is", config.ErrUnset))
	case c.AccessKey != "" && c.SecretKey == "":
		return nil, config.Wrong("SECRET_KEY", fmt.Errorf("is %w, though an access key is", config.ErrUnset))
	case c.AccessKey != "":
		return static(string(c.AccessKey), string(c.SecretKey), string(c.SessionToken)), nil
	case secret("AWS_ACCESS_KEY_ID") != "":
		return static(secret("AWS_ACCESS_KEY_ID"), secret("AWS_SECRET_ACCESS_KEY"), secret("AWS_SESSION_TOKEN")), nil
	}
	if profile, err := sharedProfile(variables); err != nil {
		return nil, err
	} else if profile != nil {
		return static(profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]), nil
	}
	if tokenFile := variables.Get("AWS_WEB_IDENTITY_TOKEN_FILE"); tokenFile != "" {
		return credentials.New(&credentials.STSWebIdentity{
			Client: client, RoleARN: variables.Get("AWS_ROLE_ARN"),
			STSEndpoint: cmp.Or(variables.Get("AWS_ENDPOINT_URL_STS"), variables.Get("AWS_ENDPOINT_URL"), amazon("sts", region)),
			GetWebIDTokenExpiry: func() (*credentials.WebIdentityToken, error) {
				token, err := os.ReadFile(tokenFile) // the kubelet renews it
				return &credentials.WebIdentityToken{Token: strings.TrimSpace(string(token))}, err
			},
		}), nil
	}
	if c.InstanceProfile {
		return credentials.NewIAM(""), nil
	}
	return nil, nil
}

// sharedProfile reads only keys. It runs no credential_process, and contacts no SSO portal.
func sharedProfile(variables *config.Variables) (map[string]string, error) {
	path, name := variables.Get("AWS_SHARED_CREDENTIALS_FILE"), variables.Get("AWS_PROFILE")
	asked := path != "" || name != ""
	if home := variables.Get("HOME"); path == "" && home != "" {
		path = filepath.Join(home, ".aws", "credentials")
	}
	content, err := os.ReadFile(path)
	if !asked && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("AWS_SHARED_CREDENTIALS_FILE: %w", err)
	}
	file, err := ini.Load(content)
	if err != nil { // which would quote the line
		return nil, fmt.Errorf("AWS_SHARED_CREDENTIALS_FILE: %s is not an INI file", path)
	}
	profile := file.Section(cmp.Or(name, "default")).KeysHash()
	if profile["aws_access_key_id"] != "" && profile["aws_secret_access_key"] != "" {
		return profile, nil
	} else if asked {
		return nil, fmt.Errorf("AWS_PROFILE: %s has no keys for the profile %s", path, cmp.Or(name, "default"))
	}
	return nil, nil
}
