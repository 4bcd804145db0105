// Package nhn calls NHN Cloud's JSON APIs, which report most failures with HTTP 200.
package nhn

import (
	"errors"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
)

// Settings are the options of every node that calls NHN Cloud. The node adds its own ENDPOINT and APPKEY,
// the latter as a [config.Secret].
type Settings struct {
	AccessKeyID     config.Secret       `desc:"The ID of an NHN Cloud User Access Key."`
	SecretAccessKey config.Secret       `desc:"That key's secret."`
	TokenEndpoint   httpclient.Endpoint `default:"https://oauth.api.nhncloudservice.com" desc:"Where the key is exchanged for a token."`
	httpclient.Connection
}

// Auth is how an API takes the User Access Key.
type Auth uint8

// The ways. An API's version decides.
const (
	AppkeyOnly Auth = iota
	KeyHeaders      // X-TC-AUTHENTICATION-ID and -SECRET
	Token           // X-NHN-Authorization
)

// HasKey reports whether any part of a User Access Key is set.
func (s *Settings) HasKey() bool {
	return s.AccessKeyID != "" || s.SecretAccessKey != ""
}

func (s *Settings) check(auth Auth) error {
	checkPart := func(option string, value config.Secret) error {
		switch {
		case auth == AppkeyOnly && value != "":
			return config.Wrongf(option, "is not used by this version of the API")
		case auth != AppkeyOnly && value == "":
			return config.Wrongf(option, "is required by this version of the API, and %w", config.ErrUnset)
		default:
			return nil
		}
	}
	return errors.Join(checkPart("ACCESS_KEY_ID", s.AccessKeyID), checkPart("SECRET_ACCESS_KEY", s.SecretAccessKey))
}
