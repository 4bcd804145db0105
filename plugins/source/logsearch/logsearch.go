// Package logsearch is the source that reads NHN Cloud's Log & Crash Search.
package logsearch

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/nhn"
)

// Node is the definition of the source logsearch.
var Node = node.DefineSource(node.Info{
	Name:     "logsearch",
	Summary:  "Reads the logs that a query finds in NHN Cloud's Log & Crash Search.",
	OwnTimes: true,
	Codec:    "json",
}, build)

type settings struct {
	Appkey     config.Secret       `required:"true" desc:"The appkey of Log & Crash Search."`
	Query      string              `default:"*" desc:"A Lucene query."`
	Start      timefmt.Moment      `desc:"The time of the first logs. The default is when the source first started."`
	End        timefmt.Moment      `desc:"Only logs before this time are read. With it, the default MODE is batch."`
	Interval   time.Duration       `default:"60" unit:"s" desc:"The pause between two polls."`
	Overlap    time.Duration       `default:"5m" unit:"s" desc:"How far each poll goes back, for logs that are indexed late."`
	Window     time.Duration       `default:"6h" unit:"s" desc:"The longest time that one query covers, at most 744h."`
	Retries    int                 `min:"0" desc:"How often a failed request is tried again before the source ends. Without it, only GIVE_UP_AFTER sets a limit."`
	Endpoint   httpclient.Endpoint `default:"https://api-lncs-search.nhncloudservice.com" desc:"The API's URL."`
	APIVersion string              `oneof:"v3,v2" desc:"The API's version. The default is v2 if there is a SECRET_KEY, and else v3."`
	SecretKey  config.Secret       `desc:"The secret key of Log & Crash Search, for v2."`
	nhn.Settings
}

const longestWindow = 31 * 24 * time.Hour

func build(s settings, setup *node.Setup) (node.Source, error) {
	api := &search{query: s.Query}
	var errs config.Checks
	auth := nhn.Token
	if s.APIVersion == "v2" || s.APIVersion == "" && s.SecretKey != "" {
		auth = nhn.AppkeyOnly
		api.useV2(s.Endpoint, string(s.Appkey), string(s.SecretKey))
		errs = append(errs, poll.Unused(setup, "by this version of the API", "TOKEN_ENDPOINT"))
		errs.WrongIf(s.SecretKey == "", "SECRET_KEY", "is required by this version of the API, and %w", config.ErrUnset)
	} else {
		api.useV3(s.Endpoint, string(s.Appkey))
		errs.WrongIf(s.SecretKey != "", "SECRET_KEY", "is not used by this version of the API")
	}
	errs.WrongIf(strings.TrimSpace(s.Query) == "", "QUERY", "must not be empty; * finds all logs")
	errs.WrongIf(s.Window > longestWindow, "WINDOW", "must be at most 744h, which is 31 days")
	var clientErr error
	api.client, clientErr = s.NewClient(s.Endpoint, auth, setup.Variables())
	milliseconds, parserErr := timefmt.NewParser("UNIX_MS")
	source, err := poll.New(poll.Plan{
		Origin: fmt.Sprintf("the query %q of the appkey %s", s.Query, poll.Digest(string(s.Appkey))),
		Open:   api.open, Schedule: poll.Every(s.Interval), Retries: s.Retries,
		Fields: poll.Fields{Time: event.Path("logTime"), ParseTime: milliseconds},
		Times: &poll.Times{
			Start: s.Start, End: s.End, Overlap: s.Overlap, Ascending: true,
			Window: min(s.Window, longestWindow-time.Second), // a request is a little wider
		},
	}, setup)
	return source, errors.Join(append(errs, clientErr, parserErr, err)...)
}
