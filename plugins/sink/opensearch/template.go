package opensearch

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/event"
)

var (
	//go:embed mappings.json
	legacyMappings string
	//go:embed mappings_ecs.json
	ecsMappings string
)

// template is an index template, ready to be installed.
type template struct {
	name         string
	isComposable bool
	body         *event.Value
}

// prepare installs what must be there before the first document, since an index keeps the mappings that it was made with.
func (s *sink) prepare(ctx context.Context) error {
	t, err := s.template()
	if err != nil {
		return err
	}
	if err := s.preparePolicy(ctx); err != nil {
		return err
	}
	if t != nil {
		err = s.install(ctx, t)
	}
	// A user who may only write, or who has a template for the same indices, did not ask for ours.
	if refusal, ok := errors.AsType[*opensearch.Error](err); ok && s.Template == "" && !s.usesLifecycle() &&
		refusal.Class > httpclient.Retry && refusal.Status != http.StatusUnauthorized {
		s.setup.Log.Warn("going on without the built-in index template; MANAGE_TEMPLATE=false does not try it", "error", err)
	} else if err != nil {
		return fmt.Errorf("the index template %s: %w", t.name, err)
	}
	return s.prepareAlias(ctx)
}

func (s *sink) install(ctx context.Context, t *template) error {
	path, otherPath := "/_template/"+url.PathEscape(t.name), "/_index_template/"+url.PathEscape(t.name)
	if t.isComposable {
		path, otherPath = otherPath, path
	}
	if !s.TemplateOverwrite {
		if _, err := s.client.Do(ctx, http.MethodHead, path, nil); !opensearch.IsNotFound(err) {
			return err
		}
		// Logstash may have left its own of the other kind.
		if _, err := s.client.Do(ctx, http.MethodHead, otherPath, nil); err == nil && s.Template == "" {
			return nil
		}
	}
	_, err := s.client.Do(ctx, http.MethodPut, path, t.body.AppendJSON(nil))
	return err
}

// template returns nil if there is none to install.
func (s *sink) template() (*template, error) {
	t := &template{name: cmp.Or(s.TemplateName, s.prefix)}
	var text string
	switch {
	case !s.ManageTemplate:
		return nil, nil
	case s.Template != "":
		content, err := os.ReadFile(s.Template)
		if err != nil {
			return nil, fmt.Errorf("TEMPLATE: %w", err)
		}
		text = string(bytes.TrimPrefix(content, []byte("\uFEFF")))
	case s.usesDataStream() && s.lifecycle == nil: // Elasticsearch brings its own
		t.name = cmp.Or(s.TemplateName, s.Index.String())
		text = fmt.Sprintf(`{"index_patterns":[%s],"data_stream":{},"template":{"mappings":%s}}`, event.AppendQuoted(nil, s.Index.String()), s.mappings())
	case !s.usesLifecycle() && !strings.HasPrefix(s.Index.Start(), s.prefix+"-"):
		return nil, nil
	case s.TemplateAPI == "composable", s.TemplateAPI == "auto" && s.lifecycle != nil:
		text = fmt.Sprintf(`{"index_patterns":["%s-*"],"priority":%d,"template":{"mappings":%s}}`, s.prefix, s.priority(), s.mappings())
	default:
		text = fmt.Sprintf(`{"index_patterns":["%s-*"],"mappings":%s}`, s.prefix, s.mappings())
	}
	arena := event.NewArena(event.DefaultLimits)
	var err error
	if t.body, err = arena.Parse(text); err != nil {
		return nil, fmt.Errorf("TEMPLATE: %s: %w", s.Template, err)
	} else if t.body.Kind() != event.Object {
		return nil, fmt.Errorf("TEMPLATE: %s is not a JSON object", s.Template)
	}
	has := func(key string) bool { return t.body.Field(key) != nil }
	looksComposable := t.body.Field("template").Kind() == event.Object || slices.ContainsFunc([]string{"composed_of", "data_stream", "priority"}, has)
	t.isComposable = s.TemplateAPI == "composable" || s.TemplateAPI == "auto" && looksComposable
	if s.usesLifecycle() {
		t.name = cmp.Or(s.TemplateName, s.lifecycle.ILMRolloverAlias)
		s.lifecycle.addTo(t, arena)
	}
	return t, nil
}

func (s *sink) mappings() string {
	if s.UsesECS(s.setup) {
		return ecsMappings
	}
	return legacyMappings
}

// priority is that of Logstash's templates. Elasticsearch's own have 100.
func (s *sink) priority() int {
	if s.lifecycle != nil {
		return 200
	}
	return 10
}
