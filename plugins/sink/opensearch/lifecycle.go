package opensearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// lifecycle is the settings of Elasticsearch's index lifecycle management.
type lifecycle struct {
	ILMEnabled       string `default:"auto" oneof:"auto,true,false" desc:"Whether to write through a rollover alias. With auto, that is done unless there is an INDEX or a data stream."`
	ILMRolloverAlias string `desc:"That alias. The default is logstash, or ecs-logstash under ECS."`
	ILMPattern       string `default:"{now/d}-000001" desc:"The end of the first index's name, after the alias and a dash."`
	ILMPolicy        string `default:"logstash-policy" desc:"The lifecycle policy. The default one is made if it is missing; any other must exist."`

	isUsed bool
}

const (
	defaultPolicyName = "logstash-policy"
	defaultPolicy     = `{"policy":{"phases":{"hot":{"actions":{"rollover":{"max_primary_shard_size":"50gb","max_age":"30d"}}}}}}`
)

func (s *sink) usesLifecycle() bool {
	return s.lifecycle != nil && s.lifecycle.isUsed
}

// chooseLifecycle makes the rollover alias the index, where Logstash would.
func (s *sink) chooseLifecycle() error {
	l := s.lifecycle
	if l == nil {
		return nil
	}
	hasIndex, hasAlias := s.setup.Given("INDEX"), l.ILMRolloverAlias != ""
	l.isUsed = l.ILMEnabled != "false" && !s.usesDataStream() && !hasIndex
	switch {
	case !l.isUsed && (hasAlias || l.ILMEnabled == "true" || s.setup.Given("ILM_POLICY") || s.setup.Given("ILM_PATTERN")):
		return errors.New("the ILM_ options cannot go with INDEX, a data stream or ILM_ENABLED=false")
	case !l.isUsed:
		return nil
	}
	l.ILMRolloverAlias = cmp.Or(l.ILMRolloverAlias, s.prefix)
	err := checkName(l.ILMRolloverAlias, true)
	if err == nil {
		s.Index, err = event.ParseTemplate(l.ILMRolloverAlias)
	}
	return config.Wrong("ILM_ROLLOVER_ALIAS", err)
}

// addTo makes a template one for the alias's indices.
func (l *lifecycle) addTo(t *template, arena *event.Arena) {
	object := func(parent *event.Value, key string) *event.Value {
		if parent.Field(key).Kind() != event.Object {
			parent.Put(key, arena.NewObject())
		}
		return parent.Field(key)
	}
	t.body.Put("index_patterns", arena.NewArray(arena.NewString(l.ILMRolloverAlias+"-*")))
	holder := t.body
	if t.isComposable {
		holder = object(t.body, "template")
	}
	settings := object(holder, "settings")
	settings.Put("index.lifecycle.name", arena.NewString(l.ILMPolicy))
	settings.Put("index.lifecycle.rollover_alias", arena.NewString(l.ILMRolloverAlias))
}

func (s *sink) preparePolicy(ctx context.Context) error {
	if !s.usesLifecycle() {
		return nil
	}
	name := s.lifecycle.ILMPolicy
	path := "/_ilm/policy/" + url.PathEscape(name)
	_, err := s.client.Do(ctx, http.MethodGet, path, nil)
	if opensearch.IsNotFound(err) && name == defaultPolicyName {
		_, err = s.client.Do(ctx, http.MethodPut, path, []byte(defaultPolicy))
	}
	if err != nil {
		return fmt.Errorf("the lifecycle policy %s, which INDEX or ILM_ENABLED=false would do without: %w", name, err)
	}
	return nil
}

// prepareAlias makes the alias with its first index. Of two replicas that do so at once, one fails and then finds it.
func (s *sink) prepareAlias(ctx context.Context) error {
	if !s.usesLifecycle() {
		return nil
	}
	alias := s.lifecycle.ILMRolloverAlias
	_, err := s.client.Do(ctx, http.MethodHead, "/"+url.PathEscape(alias), nil)
	if opensearch.IsNotFound(err) {
		body := fmt.Appendf(nil, `{"aliases":{%s:{"is_write_index":true}}}`, event.AppendQuoted(nil, alias))
		_, err = s.client.Do(ctx, http.MethodPut, "/"+url.PathEscape("<"+alias+"-"+s.lifecycle.ILMPattern+">"), body)
	}
	if err != nil {
		return fmt.Errorf("the rollover alias %s: %w", alias, err)
	}
	return nil
}
