// Package api is the source that polls a REST or SOAP service.
package api

import (
	_ "embed"
	"errors"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/poll"
	"github.com/numastash/numastash/pkg/timefmt"
)

//go:embed doc.md
var doc string

// Node is the definition of the source api.
var Node = node.DefineSource(node.Info{
	Name:    "api",
	Summary: "Polls a REST or SOAP service, page by page.",
	Doc:     doc,
	Codec:   "json",
}, build)

type settings struct {
	URL            string                      `required:"true" desc:"The URL. It may hold placeholders after its host."`
	Method         string                      `oneof:"get,post,put" desc:"The method. Without it, that is POST if there is a BODY, and else GET."`
	Headers        config.Hash[string, string] `desc:"The request's headers. Their values may hold placeholders."`
	Body           string                      `desc:"The request's body: JSON, XML or a form. It may hold placeholders."`
	User           string                      `desc:"The user of basic authentication."`
	Password       config.Secret               `desc:"That user's password."`
	BearerToken    config.Secret               `desc:"The token of bearer authentication."`
	TLSCaFile      string                      `desc:"A PEM file of the authorities to trust, in place of the system's."`
	RequestTimeout time.Duration               `default:"60s" unit:"s" desc:"How long one request may take."`
	Schedule       poll.Schedule               `default:"60s" desc:"The pause between two polls, or cron with five or six fields. Cron is in UTC, unless a zone follows it."`
	Records        path                        `default:"$" desc:"Where a reply has its records: a JSONPath, which starts with $, or an XPath."`
	Success        path                        `desc:"What only a reply of success has. With it, a reply may leave out an empty list of records."`
	Paging         string                      `default:"none" oneof:"none,page,offset,cursor,link" desc:"How the next page is asked for."`
	Next           path                        `desc:"Where a reply has the next cursor or link. Without it, a link comes from the Link header."`
	FirstPage      int                         `default:"1" min:"0" desc:"The number of the first page."`
	MaxPages       int                         `default:"10000" min:"1" desc:"The most pages that one query may have."`
	KeyFields      config.List[event.Ref]      `desc:"The fields that make a record unique. One that the last poll gave too is dropped."`
	TimeField      event.Ref                   `desc:"The field of a record that is its event time. A window needs it."`
	TimeFormat     string                      `default:"ISO8601" desc:"The format of that field: ISO8601, UNIX, UNIX_MS or a Joda format."`
	WindowFormat   string                      `desc:"The format of %{from} and %{to}, if it is not TIME_FORMAT."`
	Start          timefmt.Moment              `desc:"Where the first window begins. Without it, that is when the source first started."`
	End            timefmt.Moment              `desc:"Only records before this time are read. It makes the source a batch by default."`
	Overlap        time.Duration               `default:"5m" unit:"s" desc:"How far each poll goes back, for records that appear late."`
	Window         time.Duration               `default:"24h" unit:"s" desc:"The longest time that one query covers."`
}

type service struct {
	settings
	request   *request
	client    *client
	setup     *node.Setup
	spellTime func(time.Time) string
	precision time.Duration // of spellTime
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	r, requestErr := newRequest(&s, setup)
	svc := &service{settings: s, request: r, client: newClient(&s, setup), setup: setup}
	plan := poll.Plan{Origin: r.origin, Open: svc.open, Schedule: s.Schedule, Fields: poll.Fields{Time: s.TimeField, Keys: s.KeyFields}}
	var formatErr, windowErr error
	if plan.Fields.ParseTime, formatErr = timefmt.NewParser(s.TimeFormat); s.TimeField.IsZero() {
		formatErr = poll.Unused(setup, "without a TIME_FIELD", "TIME_FORMAT")
	} else {
		formatErr = config.Wrong("TIME_FORMAT", formatErr)
	}
	if r.uses["from"] || r.uses["to"] {
		plan.Times, windowErr = svc.useWindows()
	} else {
		windowErr = poll.Unused(setup, "unless the request holds %{from}", "START", "END", "OVERLAP", "WINDOW", "WINDOW_FORMAT")
	}
	source, err := poll.New(plan, setup)
	return source, errors.Join(requestErr, formatErr, windowErr, svc.checkPaging(), svc.checkLanguage("NEXT", s.Next), svc.checkLanguage("SUCCESS", s.Success), err)
}
