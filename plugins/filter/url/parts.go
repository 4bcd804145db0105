package urlfilter

import (
	"errors"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// parts has the names of the Elastic Common Schema.
type parts struct {
	scheme, username, domain string
	port                     int64
	path, query, fragment    string
}

// split leaves only the scheme and the server to net/url, which refuses paths that logs are full of, such as /100%.
// Its errors do not quote the text, which may hold a password.
func split(text string) (p parts, err error) {
	text, p.fragment, _ = strings.Cut(text, "#")
	text, p.query, _ = strings.Cut(text, "?")
	if strings.HasPrefix(text, "/") {
		p.path = text
		return p, nil
	}
	_, rest, isAbsolute := strings.Cut(text, "://")
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		p.path = rest[slash:]
	}
	server, err := url.Parse(strings.TrimSuffix(text, p.path))
	switch {
	case !isAbsolute || err == nil && (server.Scheme == "" || server.Opaque != "" || server.Path != ""):
		return p, errors.New("starts with neither a slash nor a scheme such as https://")
	case err != nil:
		return p, errors.New("has a wrong scheme, host or port")
	}
	p.scheme, p.username, p.domain = server.Scheme, server.User.Username(), strings.ToLower(server.Hostname())
	if server.Port() == "" {
		return p, nil
	}
	port, err := strconv.ParseUint(server.Port(), 10, 16)
	if err != nil {
		return p, errors.New("has a port above 65535")
	}
	p.port = int64(port)
	return p, nil
}

// write leaves out the parts that the URL lacks.
func (p *parts) write(e *event.Event, target *event.Value) {
	put := func(name, text string) {
		if text != "" {
			target.Put(name, e.NewString(text))
		}
	}
	put("scheme", p.scheme)
	put("username", p.username)
	put("domain", p.domain)
	if p.port > 0 {
		target.Put("port", e.NewInt(p.port))
	}
	put("path", p.path)
	file, _, _ := strings.Cut(p.path[strings.LastIndexByte(p.path, '/')+1:], ";") // as in index.jsp;jsessionid=1
	put("extension", strings.TrimPrefix(path.Ext(file), "."))
	put("query", p.query)
	put("fragment", p.fragment)
}
