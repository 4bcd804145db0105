// Package cloudtrail is the source that reads the audit events of NHN Cloud or of AWS.
package cloudtrail

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/bucketsource"
)

// Node is the definition of the source cloudtrail.
var Node = node.DefineSource(node.Info{
	Name:     "cloudtrail",
	Summary:  "Reads the events of NHN Cloud's CloudTrail, or an AWS trail's files in S3.",
	OwnTimes: true,
	Codec:    "json",
}, build)

type settings struct {
	Provider string `default:"nhn" oneof:"nhn,aws" desc:"Whose CloudTrail it is."`
	// These stand for the embedded options of the same names, which both providers have.
	Endpoint string         `desc:"The URL of the API or of S3. The default is the provider's own."`
	Start    timefmt.Moment `desc:"For nhn, the time of the first events, by default when the source first started. For aws, that of the first files."`
	End      timefmt.Moment `desc:"Only events (nhn) or files (aws) before this time are read. With it, the default MODE is batch."`
	Interval time.Duration  `default:"60" unit:"s" desc:"The pause between two polls."`
	network.TLSFiles
	nhnSettings
	bucketsource.Settings
}

var sharedOptions = []string{"ENDPOINT", "START", "END", "INTERVAL", "TLS_CA_FILE", "TLS_CERT_FILE", "TLS_KEY_FILE"}

type nhnSettings struct {
	Appkey       config.Secret `desc:"The appkey of NHN Cloud's CloudTrail, which nhn needs."`
	EventType    string        `default:"*" desc:"The eventId to read, or * for all."`
	SendWildcard bool          `default:"false" desc:"Whether the event type * is sent as it is. Otherwise the request names no type."`
	APIVersion   string        `default:"v2.0" oneof:"v2.0,v1.0" desc:"The API's version. v2.0 needs a User Access Key."`
	Overlap      time.Duration `default:"15m" unit:"s" desc:"How far each poll goes back, for events that are indexed late."`
	Window       time.Duration `default:"24h" unit:"s" desc:"The longest time that one query covers."`
	Retries      int           `min:"0" desc:"How often a failed request is tried again before the source ends. Without it, only GIVE_UP_AFTER sets a limit."`
	// Of nhn.Settings, the API has no use for the token's endpoint.
	AccessKeyID     config.Secret `desc:"The ID of an NHN Cloud User Access Key."`
	SecretAccessKey config.Secret `desc:"That key's secret."`
	httpclient.Connection
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	newSource, foreign := newNHN, config.OptionsOf[bucketsource.Settings]()
	if s.Provider == "aws" {
		newSource, foreign = newAWS, config.OptionsOf[nhnSettings]()
	}
	source, err := newSource(s, setup)
	for _, option := range foreign {
		if !slices.Contains(sharedOptions, option.Name) {
			err = errors.Join(err, poll.Unused(setup, "with PROVIDER="+s.Provider, option.Name))
		}
	}
	return source, err
}

func newAWS(s settings, setup *node.Setup) (node.Source, error) {
	bucket := s.Settings
	bucket.Endpoint, bucket.Start, bucket.End, bucket.Interval, bucket.TLSFiles = s.Endpoint, s.Start, s.End, s.Interval, s.TLSFiles
	source, err := bucketsource.New(bucket, setup, bucketsource.Layout{
		Format: codec.JSONUnder("Records"), TimeField: "eventTime",
		Skip: func(key string) bool { return strings.Contains(key, "/CloudTrail-Digest/") },
	})
	if codec := cmp.Or(setup.Variables().Get(setup.Name("CODEC")), "json"); !strings.EqualFold(strings.TrimSpace(codec), "json") {
		err = errors.Join(err, config.Wrongf("CODEC", "a trail's files are json"))
	}
	return source, err
}
