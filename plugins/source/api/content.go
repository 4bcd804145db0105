package api

import (
	"errors"
	"fmt"
	"mime"
	"net/http"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/retry"
)

func (s *service) checkLanguage(option string, p webapi.Path) error {
	if p.IsSet() && s.Records.IsSet() && (p.XML == nil) != (s.Records.XML == nil) {
		return config.Wrongf(option, "must be in the language of RECORDS: both JSONPath, or both XPath")
	}
	return nil
}

// content is what a page holds.
type content struct {
	records [][]byte
	next    string
}

// add makes an object of what is none.
func (c *content) add(arena *event.Arena, record *event.Value) {
	if record.Kind() != event.Object {
		wrapper := arena.NewObject()
		wrapper.Put("message", record)
		record = wrapper
	}
	c.records = append(c.records, record.AppendJSON(nil))
}

// malformed is a page that asking again would not mend.
type malformed struct{ error }

func (s *service) read(got *httpclient.Reply) (found content, err error) {
	var refusal *httpclient.StatusError
	if got.Status/100 != 2 {
		refusal = s.client.Refusal(got)
		isBusy := refusal.Class == httpclient.RateLimit || got.Status == http.StatusServiceUnavailable
		if isBusy || s.Records.XML == nil || got.TooLong {
			return found, refusal
		}
	}
	if got.TooLong {
		return found, malformed{s.tooLarge(fmt.Errorf("the reply is over %d bytes, the limit of NUMASTASH_MAX_RECORD_BYTES", s.setup.MaxRecordBytes))}
	}
	mediaType, parameters, _ := mime.ParseMediaType(got.Header.Get("Content-Type")) // without one, the body decides
	text, err := xmldoc.Decode(got.Body, parameters["charset"])
	switch {
	case err != nil:
		err = malformed{fmt.Errorf("the reply: %w", err)}
	case got.Status == http.StatusNoContent:
	case s.Records.XML != nil:
		found, err = s.readXML(text)
	default:
		found, err = s.readJSON(text)
	}
	_, isMalformed := errors.AsType[malformed](err)
	_, isUnsuccessful := errors.AsType[unsuccessful](err)
	switch {
	case refusal != nil && (err == nil || isMalformed || isUnsuccessful): // a SOAP Fault says more than its status does
		return found, refusal
	case isMalformed && mediaType == "text/html":
		return found, errWebPage
	case isUnsuccessful:
		return found, fmt.Errorf("%w: %s", err, s.client.Quote(text))
	}
	return found, err
}

// errWebPage is an outage: a proxy's or a login's page stands where the service should.
var errWebPage = retry.Misconfigured(errors.New("the reply is a web page"))
