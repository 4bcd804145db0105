package test

import (
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

var fullCatalog = plugins.Catalog()

// In each wrong value, § stands for the secret.
var (
	wrongSecrets = []string{
		"§", "§\n", " § §", `"§`, "{§", "[§]", "*§", "&§", "!§", "%{§", "${§", "a,§", "\xff§", "\x1b§", "https://u:§@h:x/", "jdbc:§", "jdbc:mysql://u:§@/%zz",
		"{Authorization:Bearer §}", "{Authorization: [§]}", "Authorization Bearer §", `{Cookie: "§\n§"}`, "{Authorization: Bearer a,§}", "{X-Password: '§${'}",
	}
	addressOption = regexp.MustCompile(`URL|ENDPOINT|BROKER|SERVER`)
)

const plantedSecret = "s3cretvalue"

func TestNoWrongSecretIsShown(t *testing.T) {
	t.Parallel()
	sensitive := 0
	for _, d := range fullCatalog {
		for _, option := range slices.Concat(d.Options(), node.CommonOptions(d.Kind)) {
			if option.IsSensitive() {
				sensitive++
				checkUnshown(t, d, option.Name, wrongSecrets, d.Kind == node.KindFilter)
				checkUnshown(t, d, option.Name+"_FILE", wrongSecrets, d.Kind == node.KindFilter)
			}
			if strings.HasSuffix(option.Name, "_FILE") {
				checkUnshown(t, d, option.Name, []string{"-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----"}, false)
			}
			if addressOption.MatchString(option.Name) {
				checkUnshown(t, d, option.Name, []string{"https://user:§@host:x/", "tcp://user:§@host"}, false)
			}
		}
	}
	if sensitive < 50 {
		t.Errorf("only %d options are secret", sensitive)
	}
}

func checkUnshown(t *testing.T, d *node.Definition, option string, values []string, asStepToo bool) {
	chain, _ := fullCatalog.Find(node.KindFilter, "chain")
	for _, value := range values {
		value = strings.ReplaceAll(value, "§", plantedSecret)
		prefix := config.Prefix(d.Name)
		if d.Kind == node.KindStore {
			prefix = "STATE_"
		}
		shown := complaints(d, withRequired(d, map[string]string{prefix + option: value}))
		for _, form := range []string{"[{%s: {%s: %s}}]", "[{%s: {%s:%s}}]", "[{%s: {%s: %q}}]"} {
			if asStepToo {
				shown += complaints(chain, map[string]string{"CHAIN_STEPS": fmt.Sprintf(form, d.Name, strings.ToLower(option), value)})
			}
		}
		if strings.Contains(strings.ToLower(shown), plantedSecret) {
			t.Errorf("%s %s, given %s=%q, shows: %s", d.Kind, d.Name, option, value, shown)
		}
	}
}

// withRequired lets a constructor get past its first checks.
func withRequired(d *node.Definition, given map[string]string) map[string]string {
	all := map[string]string{}
	for _, option := range d.Options() {
		if option.Required && option.Type.Kind != config.KindSecret {
			all[config.Prefix(d.Name)+option.Name] = append(slices.Clone(option.Type.Choices), "http://127.0.0.1:1")[0]
		}
	}
	maps.Copy(all, given)
	return all
}

// complaints makes a node, which contacts nothing, and returns its errors and its log.
func complaints(d *node.Definition, variables map[string]string) string {
	var log strings.Builder
	if d.Kind == node.KindStore { // a source opens it
		variables["FILE_PATH"], variables["STATE_URL"] = "log", d.Name+"://bucket"
		d, _ = fullCatalog.Find(node.KindSource, "file")
	}
	host := node.Host{Variables: config.NewVariables(variables, nil), Catalog: fullCatalog, Checking: true, Log: slog.New(slog.NewTextHandler(&log, nil))}
	var err error
	switch d.Kind {
	case node.KindSource:
		_, err = host.NewFeed(d)
	case node.KindFilter:
		_, err = host.NewMapper(d)
	case node.KindReducer:
		_, err = host.NewReduction(d)
	default:
		_, err = host.NewWriter(d)
	}
	return fmt.Sprintln(err, &log)
}
