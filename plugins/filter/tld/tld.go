// Package tld is the filter that splits a host's name at its public suffix.
package tld

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "tld",
	Summary: "Splits a host's name into its public suffix, its domain and its subdomain.",
}, func(s settings, _ *node.Setup) (node.Filter, error) { return &s, nil })

type settings struct {
	Source event.Ref `default:"message" desc:"The field with the name."`
	Target event.Ref `default:"tld" desc:"The field that its parts go into."`
}

// DNS has no longer name, even if each character takes four bytes.
const maxNameBytes = 4 * 253

func (s *settings) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(s.Source)
	if source.Kind() != event.String || len(source.Text()) > maxNameBytes {
		return node.ErrSkip
	}
	name := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(source.Text()), "."))
	labels := strings.Split(name, ".")
	second := len(labels) - suffixLabels(name) - 1 // the label before the suffix
	if second < 0 || second == len(labels)-1 || slices.Contains(labels, "") || strings.Contains(name, "://") {
		return node.ErrSkip
	}
	suffix := strings.Join(labels[second+1:], ".")
	domain := name[len(name)-len(suffix)-1-len(labels[second]):]
	third, subdomain := e.NewNull(), e.NewNull()
	if second > 0 {
		third, subdomain = e.NewString(name[:len(name)-len(domain)-1]), e.NewString(name)
	}
	parts := e.NewObject()
	parts.Put("tld", e.NewString(suffix))
	parts.Put("sld", e.NewString(labels[second]))
	parts.Put("trd", third)
	parts.Put("domain", e.NewString(domain))
	parts.Put("subdomain", subdomain)
	parts.Put("top_level_domain", e.NewString(suffix))
	return e.Set(s.Target, parts)
}

// suffixLabels counts the labels of a name's public suffix. It returns 0 if the list has none for it.
func suffixLabels(name string) int {
	ascii, err := idna.ToASCII(name) // as the list has its names
	if err != nil {
		return 0
	}
	suffix, isICANN := publicsuffix.PublicSuffix(ascii)
	dots := strings.Count(suffix, ".")
	if !isICANN && dots == 0 { // the list's default rule
		return 0
	}
	return dots + 1
}
