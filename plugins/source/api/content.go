package api

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"

	"github.com/antchfx/xpath"
	"github.com/theory/jsonpath"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/network"
	"github.com/numastash/numastash/pkg/poll"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/xmldoc"
)

// path is a setting that selects in a reply.
type path struct {
	json *jsonpath.Path
	xml  *xpath.Expr
	// xmlParent is xml without its last step, if that names a child.
	xmlParent *xpath.Expr
}

var childStep = regexp.MustCompile(`^([^|]*[^/|])/[\pL\pN_.*-]+$`)

func (p *path) UnmarshalText(text []byte) (err error) {
	written := strings.TrimSpace(string(text))
	switch {
	case strings.HasPrefix(written, "$"):
		p.json, err = jsonpath.Parse(written)
	case strings.Contains(written, "/"):
		written = xmldoc.WithoutPrefixes(written)
		if p.xml, err = xpath.Compile(written); err == nil && childStep.MatchString(written) {
			p.xmlParent, err = xpath.Compile(childStep.ReplaceAllString(written, "$1"))
		}
	default:
		err = fmt.Errorf("%q is neither a JSONPath such as $.items nor an XPath such as //item", written)
	}
	return err
}

func (path) Syntax() string { return "JSONPath or XPath" }

func (p path) isSet() bool {
	return p.json != nil || p.xml != nil
}

func (s *service) checkLanguage(option string, p path) error {
	if p.isSet() && s.Records.isSet() && (p.xml == nil) != (s.Records.xml == nil) {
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

// quote gives the start of a body, on one line. Secrets go first, since a changed one is not found.
func (s *service) quote(body []byte) string {
	const searched = 16 << 10
	clean := s.setup.Variables().Redact(string(body[:min(len(body), searched)]))
	return fmt.Sprintf("%.300q", strings.Join(strings.Fields(clean), " "))
}

func (s *service) read(got *network.Reply) (found content, err error) {
	refusal := refusalIn(got, s.quote)
	_, isLimit := errors.AsType[*poll.RateLimit](refusal)
	if isLimit || refusal != nil && (s.Records.xml == nil || got.TooLong || got.Status == http.StatusServiceUnavailable) {
		return found, refusal
	}
	if got.TooLong {
		return found, malformed{s.tooLarge(fmt.Errorf("the reply is over %d bytes, the limit of NUMASTASH_MAX_RECORD_BYTES", s.client.maxBytes))}
	}
	mediaType, parameters, _ := mime.ParseMediaType(got.Header.Get("Content-Type")) // without one, the body decides
	text, err := xmldoc.Decode(got.Body, parameters["charset"])
	switch {
	case err != nil:
		err = malformed{fmt.Errorf("the reply: %w", err)}
	case got.Status == http.StatusNoContent:
	case s.Records.xml != nil:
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
		return found, fmt.Errorf("%w: %s", err, s.quote(text))
	}
	return found, err
}

// errWebPage is an outage: a proxy's or a login's page stands where the service should.
var errWebPage = retry.Misconfigured(errors.New("the reply is a web page"))
