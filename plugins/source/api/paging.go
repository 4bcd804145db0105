package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/retry"
)

func (s *service) checkPaging() error {
	var errs config.Checks
	for _, name := range []string{"page", "offset", "cursor"} {
		if s.Paging == name && !s.request.uses[name] {
			errs = append(errs, config.Wrongf("PAGING", "needs %%{%s} in URL, HEADERS or BODY", name))
		} else if s.Paging != name && s.request.uses[name] {
			errs = append(errs, config.Wrongf("PAGING", "must be %s, since the request holds %%{%s}", name, name))
		}
	}
	unused := map[string][]string{
		"none": {"NEXT", "FIRST_PAGE", "MAX_PAGES"}, "page": {"NEXT"}, "offset": {"NEXT", "FIRST_PAGE"}, "cursor": {"FIRST_PAGE"}, "link": {"FIRST_PAGE"},
	}
	errs.WrongIf(s.Paging == "cursor" && !s.setup.Given("NEXT"), "NEXT", "is required with PAGING=cursor")
	return errors.Join(append(errs, poll.Unused(s.setup, "with PAGING="+s.Paging, unused[s.Paging]...))...)
}

// pager is how far one query has come.
type pager struct {
	*service
	from, to      string
	pages, offset int
	token         string // the cursor or the link
	seen          map[poll.Key]bool
	wasMalformed  bool
}

func (s *service) open(w poll.Window) poll.Pager {
	p := &pager{service: s, seen: map[poll.Key]bool{}}
	p.from, p.to = s.formatWindow(w)
	return p.next
}

func (p *pager) ask(ctx context.Context) (*httpclient.Reply, error) {
	link := ""
	if p.Paging == "link" {
		link = p.token
	}
	request, err := p.request.fill(values{
		"from": p.from, "to": p.to, "page": strconv.Itoa(p.FirstPage + p.pages), "offset": strconv.Itoa(p.offset), "cursor": p.token,
	}, link)
	if err != nil {
		return nil, retry.Misconfigured(err)
	}
	return p.client.Do(ctx, request)
}

func (p *pager) next(ctx context.Context) (poll.Page, error) {
	got, err := p.ask(ctx)
	if err != nil {
		return poll.Page{}, err
	}
	if got.Status == http.StatusNotFound && p.Paging == "page" && p.pages > 0 { // how many services end
		return poll.Page{Last: true}, nil
	}
	found, err := p.read(got)
	if bad, ok := errors.AsType[malformed](err); ok {
		// Only a number says where the next page is without this one.
		page := poll.Page{Failure: bad.error, Last: p.Paging != "page" || p.wasMalformed}
		p.pages, p.wasMalformed = p.pages+1, true
		return page, nil
	} else if err != nil {
		return poll.Page{}, err
	}
	p.wasMalformed = false
	return p.turn(got, found), nil
}

// turn moves on from a page that was read.
func (p *pager) turn(got *httpclient.Reply, found content) poll.Page {
	page, isEmpty := poll.Page{Records: found.records}, len(found.records) == 0
	if p.Paging == "link" {
		found.next, page.Failure = p.link(got, found.next)
		if page.Failure != nil {
			found.next = ""
		}
	}
	switch p.Paging {
	case "none":
		page.Last = true
	case "page", "offset": // a page that is short may be only the service's limit
		page.Last = isEmpty
	default:
		page.Last = found.next == "" || isEmpty && found.next == p.token
	}
	fingerprint := poll.KeyOf(0, append(bytes.Join(found.records, nil), found.next...))
	p.pages, p.offset, p.token = p.pages+1, p.offset+len(found.records), found.next
	switch {
	case page.Last:
	case p.seen[fingerprint]:
		return poll.Page{Last: true, Failure: errors.New("the paging does not end: this page is the same as an earlier one")}
	case p.pages > p.MaxPages || p.pages == p.MaxPages && p.token != "": // a count needs one empty page to end
		page.Last, page.Failure = true, fmt.Errorf("there are more than %d pages, the limit of %s", p.MaxPages, p.setup.Name("MAX_PAGES"))
		if !isEmpty {
			page.Failure = p.tooLarge(page.Failure)
		}
	}
	p.seen[fingerprint] = true
	return page
}

// tooLarge asks for a shorter window, if the request can have one.
func (s *service) tooLarge(err error) error {
	if s.request.uses["to"] {
		return poll.TooLarge(err)
	}
	return err
}

var (
	headerLink   = regexp.MustCompile(`<([^>]*)>((?:[^<"]|"[^"]*")*)`)
	nextRelation = regexp.MustCompile(`(?i);\s*rel\s*=\s*("([^"]*\s)?next["\s]|next\s*($|[;,]))`)
)

// link returns the whole URL of the next page, or "".
func (p *pager) link(got *httpclient.Reply, written string) (string, error) {
	if !p.Next.IsSet() {
		for _, link := range headerLink.FindAllStringSubmatch(strings.Join(got.Header.Values("Link"), ","), -1) {
			if nextRelation.MatchString(link[2]) {
				written = link[1]
			}
		}
	}
	if written == "" {
		return "", nil
	}
	target, err := got.URL.Parse(written)
	if err != nil {
		return "", fmt.Errorf("the next link is no URL: %w", network.WithoutURL(err))
	}
	if err := checkSameServer(got.URL, target); err != nil {
		return "", fmt.Errorf("the next link %w", err)
	}
	return target.String(), nil
}
