package api

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
	"github.com/numastash/numastash/pkg/kit/webapi"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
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
	if s.WholeReply {
		if len(got.Body) > 0 {
			found.records = [][]byte{got.Body}
		}
		return found, nil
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

func (s *service) readJSON(text []byte) (found content, err error) {
	arena := event.NewArena(s.setup.Limits)
	root, err := arena.ParseBytes(text)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not JSON: %w", err)}
	}
	document := &jsonselect.Document{Root: root}
	for _, selected := range document.Select(s.Records.JSON) {
		if selected.Kind() == event.Array && s.Records.JSON.Query().Singular() != nil {
			for _, element := range selected.Elements() {
				found.add(arena, element)
			}
		} else if selected.Kind() != event.Null {
			found.add(arena, selected)
		}
	}
	if err := s.checkJSON(document, len(found.records) > 0); err != nil {
		return found, err
	}
	if s.Next.JSON != nil {
		if next := document.Select(s.Next.JSON); len(next) > 0 && next[0].Kind() != event.Null && next[0].Kind() != event.Bool {
			found.next = next[0].Text()
		}
	}
	return found, nil
}

var recordShape = xmldoc.Shape{AttributePrefix: "@", TextName: "#text", ReadsNil: true}

func (s *service) readXML(text []byte) (found content, err error) {
	document, err := xmldoc.Parse(text, s.setup.Limits)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not XML: %w", err)}
	}
	xmldoc.DropPrefixes(document)
	if fault := webapi.FaultIn(document); fault != nil && fault.IsOfServer() {
		return found, fault
	} else if fault != nil {
		return found, retry.Misconfigured(fault)
	}
	navigator := xmldoc.NewNavigator(document, s.XpathTimeout)
	found, err = s.selectXML(navigator)
	if navigator.TimedOut() {
		return content{}, malformed{s.tooLarge(fmt.Errorf("the XPaths took longer than %s, the limit of %s", s.XpathTimeout, s.setup.Name("XPATH_TIMEOUT")))}
	}
	return found, err
}

func (s *service) selectXML(document *xmldoc.Navigator) (found content, err error) {
	arena := event.NewArena(s.setup.Limits)
	for _, selected := range document.Select(s.Records.XML) {
		found.add(arena, recordShape.Value(arena, selected))
	}
	if len(found.records) == 0 && xmlquery.FindOne(document.Current(), "/html") != nil {
		return found, errWebPage
	}
	if err := s.checkXML(document, len(found.records) > 0); err != nil {
		return found, err
	}
	if s.Next.XML != nil {
		found.next, err = textAt(document, s.Next.XML)
	}
	return found, err
}

func textAt(document *xmldoc.Navigator, expression *xpath.Expr) (string, error) {
	switch result := expression.Evaluate(document.Copy()).(type) {
	case string:
		return strings.TrimSpace(result), nil
	case *xpath.NodeIterator:
		if !result.MoveNext() {
			return "", nil
		}
		return strings.TrimSpace(result.Current().Value()), nil
	default:
		return "", retry.Permanent(errors.New("NEXT gives neither a node nor a text"))
	}
}
