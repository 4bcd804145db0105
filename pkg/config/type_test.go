package config_test

import (
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

func TestATypeIsATree(t *testing.T) {
	settings := config.TypeOf[struct {
		Shapes config.Map[event.Ref, config.List[int]]
		Mode   string        `oneof:"fast,slow"`
		Wait   time.Duration `unit:"ms"`
		Keep   config.Mapping[string]
		Key    config.Secret
	}]()
	for i, want := range []struct {
		kind  config.Kind
		prose string
	}{
		{config.KindMap, "map of field → list of integer"},
		{config.KindChoice, "fast, slow"},
		{config.KindDuration, "duration (ms)"},
		{config.KindUnion, "list of field, or map of text → field"},
		{config.KindSecret, "secret"},
	} {
		if got := settings.Fields[i].Type; got.Kind != want.kind || got.String() != want.prose {
			t.Errorf("%s is %q of kind %d, want %v", settings.Fields[i].Name, got, got.Kind, want)
		}
	}
	if leaf := settings.Fields[0].Type.Item.Item; settings.Kind != config.KindStruct || leaf.Kind != config.KindInteger {
		t.Errorf("the root is of kind %d, and the innermost type of kind %d", settings.Kind, leaf.Kind)
	}
}
