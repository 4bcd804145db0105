// Package studio serves a page that shows a pipeline, tries events on it and watches it run.
// What the page shows comes from the libraries of validate, graph, trace and test.
package studio

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/reference"
	"github.com/numastash/numastash/pkg/node"
)

// DefaultAddress is where the studio listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:8640"

//go:embed page/*.html page/*.css page/*.js page/*.svg
var pageFiles embed.FS

// Options say what to show, and to whom.
type Options struct {
	// Paths are the pipeline's file, and those with its Secrets. Read is what they are read with.
	Paths []string
	Read  pipeline.Options
	// Live, if set, is a pipeline that runs. The page then shows that one, whatever becomes of its file.
	Live *Live

	Address string
	// Token, if set, must come with each request for data.
	Token string
}

// Studio is a server that listens.
type Studio struct {
	// URL is the page's.
	URL string

	options Options
	files   *watcher
	trials  trials
	server  *http.Server
}

// Listen starts to serve the page. It refuses an address that others can reach, unless there is a token.
func Listen(options Options) (*Studio, error) {
	guard, err := newGuard(options.Address, options.Token)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", options.Address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the studio: %w", err)
	}
	s := &Studio{URL: guard.urlOf(listener.Addr()), options: options, files: newWatcher(options)}
	s.server = &http.Server{Handler: guard.protect(s.routes(guard)), ReadHeaderTimeout: 10 * time.Second}
	go s.server.Serve(listener) //nolint:errcheck // it tries again after each error but that of Close
	return s, nil
}

// Close ends the server, and all requests that are under way.
func (s *Studio) Close() {
	_ = s.server.Close() // nothing is left to do with the listener
	s.files.close()
}

func (s *Studio) routes(g *guard) http.Handler {
	api := http.NewServeMux()
	api.Handle("GET /api/pipeline", answer(s.showPipeline))
	api.Handle("GET /api/reference/{kind}/{name}", answer(s.showReference))
	api.Handle("POST /api/trials", answerPosted(s.try))
	api.Handle("GET /api/trials/{trial}/events", answer(s.listEvents))
	api.Handle("GET /api/trials/{trial}/events/{index}", answer(s.showEvent))
	api.Handle("POST /api/trials/{trial}/events/{index}/test", answerPosted(s.saveTest))
	api.Handle("POST /api/grok/match", answerPosted(s.matchLines))
	api.Handle("POST /api/grok/patterns", answerPosted(s.listPatterns))
	api.Handle("POST /api/grok/suggestion", answerPosted(suggestPattern))
	if live := s.options.Live; live != nil {
		api.Handle("GET /api/live", answer(live.show))
		api.Handle("POST /api/live/tap", answerPosted(live.sample))
	}
	page, _ := fs.Sub(pageFiles, "page") // the name is valid
	routes := http.NewServeMux()
	routes.Handle("/api/", g.requireToken(api))
	routes.Handle("/", http.FileServerFS(page))
	return routes
}

// showPipeline gives nothing to a page that has the present version.
func (s *Studio) showPipeline(r *http.Request) (*pipelineView, error) {
	if view := s.files.current().view; view.Version != r.FormValue("have") {
		return view, nil
	}
	return nil, nil
}

func (s *Studio) showReference(r *http.Request) (reference.Page, error) {
	definition, err := s.options.Read.Catalog.Find(node.Kind(r.PathValue("kind")), r.PathValue("name"))
	if err != nil {
		return reference.Page{}, refusal{http.StatusNotFound, err}
	}
	return reference.Of(definition), nil
}

// dryHost keeps no log, since a trace holds all that a filter has to say.
func (s *Studio) dryHost() node.Host {
	return node.Host{
		Catalog: s.options.Read.Catalog, Variables: config.NewVariables(nil, s.options.Read.Environ),
		Log: slog.New(slog.DiscardHandler), Stdout: io.Discard, GiveUpAfter: maxServerWait,
	}
}
