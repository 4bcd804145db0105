// Package api is the source that polls a REST or SOAP service.
package api

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/antchfx/xpath"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the definition of the source api.
var Node = node.DefineSource(node.Info{
	Name:     "api",
	Summary:  "Polls a REST or SOAP service, page by page.",
	Codec:    "json",
	Logstash: fromLogstash,
}, build)

type settings struct {
	webapi.Call
	node.ECS
	Method       string                 `oneof:"get,post,put" desc:"The method. The default is POST if there is a BODY, and else GET."`
	Schedule     poll.Schedule          `default:"60s" desc:"The pause between two polls, or cron with five or six fields. Cron is in UTC, unless a zone follows it."`
	Records      webapi.Path            `default:"$" desc:"Where a reply has its records: a JSONPath, which starts with $, or an XPath."`
	WholeReply   bool                   `desc:"Whether CODEC gets each reply as it is, in place of its RECORDS. Use it for text, CSV or JSON lines."`
	Success      webapi.Path            `desc:"A path that finds a value in a successful reply and nothing in a failed one, such as $.total. With it, a reply without records counts as an empty page."`
	XpathTimeout time.Duration          `default:"10s" unit:"s" desc:"How long the XPaths may take on one reply."`
	Paging       string                 `default:"none" oneof:"none,page,offset,cursor,link" desc:"How the next page is asked for."`
	Next         webapi.Path            `desc:"Where a reply has the next cursor or link. Without it, a link comes from the Link header."`
	FirstPage    int                    `default:"1" min:"0" desc:"The number of the first page."`
	MaxPages     int                    `default:"10000" min:"1" desc:"The most pages that one query may have."`
	KeyFields    config.List[event.Ref] `desc:"The fields that identify a record. A record that the previous poll also returned is then left out."`
	TimeField    event.Ref              `desc:"The field of a record that is its event time. A window needs it."`
	TimeFormat   string                 `default:"ISO8601" desc:"The format of that field: ISO8601, UNIX, UNIX_MS or a Joda format."`
	WindowFormat string                 `desc:"The format of %{from} and %{to}, if it is not TIME_FORMAT."`
	Start        timefmt.Moment         `desc:"Where the first window begins. The default is when the source first started."`
	End          timefmt.Moment         `desc:"Only records before this time are read. With it, the default MODE is batch."`
	Overlap      time.Duration          `default:"5m" unit:"s" desc:"How far each poll goes back, for records that appear late."`
	Window       time.Duration          `default:"24h" unit:"s" desc:"The longest time that one query covers."`
}

type service struct {
	settings
	request       *request
	client        *httpclient.Client
	recordsParent *xpath.Expr
	setup         *node.Setup
	formatTime    func(time.Time) string
	precision     time.Duration // of formatTime
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	r, requestErr := newRequest(&s, setup)
	client, clientErr := s.NewClient(r.usual.Address, setup.MaxRecordBytes, setup)
	client.CheckRedirect = checkRedirect
	if s.HTTPCompression && s.Body == "" {
		clientErr = errors.Join(clientErr, config.Wrongf("HTTP_COMPRESSION", "is not used without a BODY"))
	}
	svc := &service{settings: s, request: r, client: client, recordsParent: parentOf(s.Records.XML), setup: setup}
	plan := poll.Plan{Origin: r.origin, Open: svc.open, Schedule: s.Schedule, Undecoded: s.WholeReply, Fields: poll.Fields{Time: s.TimeField, Keys: s.KeyFields}}
	var formatErr, windowErr error
	plan.Fields.ParseTime, formatErr = timefmt.NewParser(s.TimeFormat)
	if s.TimeField.IsZero() {
		formatErr = poll.Unused(setup, "without a TIME_FIELD", "TIME_FORMAT")
	} else {
		formatErr = config.Wrong("TIME_FORMAT", formatErr)
	}
	if r.uses["from"] || r.uses["to"] {
		plan.Times, windowErr = svc.useWindows()
	} else {
		windowErr = poll.Unused(setup, "unless the request holds %{from}", "START", "END", "OVERLAP", "WINDOW", "WINDOW_FORMAT")
	}
	var wholeErr error
	if s.WholeReply {
		wholeErr = poll.Unused(setup, "with WHOLE_REPLY", "RECORDS", "SUCCESS", "PAGING", "NEXT", "KEY_FIELDS", "TIME_FIELD")
	}
	source, err := poll.New(plan, setup)
	return source, errors.Join(requestErr, clientErr, formatErr, windowErr, wholeErr, svc.checkPaging(), svc.checkLanguage("NEXT", s.Next), svc.checkLanguage("SUCCESS", s.Success), err)
}

func (s *service) useWindows() (*poll.Times, error) {
	times := &poll.Times{Start: s.Start, End: s.End, Overlap: s.Overlap, Window: s.Window}
	var errs config.Checks
	errs.WrongIf(!s.request.uses["from"], "URL", "a request with %%{to} needs %%{from} too")
	if !s.request.uses["to"] { // each window would give all that follows it
		times.Window = math.MaxInt64 / 2
		errs.WrongIf(s.setup.Given("WINDOW"), "WINDOW", "is not used unless the request holds %%{to}")
	}
	errs.WrongIf(s.TimeField.IsZero(), "TIME_FIELD", "is required with %%{from}, to tell which records were delivered")
	if err := s.useFormat(cmp.Or(s.WindowFormat, s.TimeFormat)); err != nil {
		errs = append(errs, config.Wrong("WINDOW_FORMAT", err))
	}
	times.Precision = s.precision
	return times, errors.Join(errs...)
}

func (s *service) useFormat(format string) error {
	switch strings.ToUpper(format) {
	case "ISO8601":
		s.formatTime = poll.ISO
	case "UNIX":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }
	case "UNIX_MS":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }
	case "UNIX_US":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.UnixMicro(), 10) }
	case "UNIX_NS":
		s.formatTime = func(t time.Time) string { return strconv.FormatInt(t.UnixNano(), 10) }
	default:
		layout, err := timefmt.Compile(format)
		if err != nil {
			return err
		}
		s.formatTime = func(t time.Time) string { return string(layout.Append(nil, t)) }
	}
	midnight := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, s.precision = range []time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour, 24 * time.Hour} {
		if s.formatTime(midnight) != s.formatTime(midnight.Add(s.precision)) {
			return nil
		}
	}
	return errors.New("must tell at least the day")
}

// formatWindow writes a window's bounds, rounded outwards so that no record falls between two windows.
func (s *service) formatWindow(w poll.Window) (from, to string) {
	if s.formatTime == nil {
		return "", ""
	}
	return s.formatTime(w.From.Add(-time.Millisecond)), s.formatTime(w.To.Add(s.precision))
}
