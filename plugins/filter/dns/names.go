package dns

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strings"

	"github.com/miekg/dns"
	"golang.org/x/net/idna"

	"github.com/numastash/numastash/pkg/node"
)

// addressOf returns "" for a name without one.
func (f *filter) addressOf(ctx context.Context, text string) (string, error) {
	text = strings.TrimSpace(text)
	if _, err := netip.ParseAddr(text); err == nil {
		return strings.Clone(text), nil // the cache must not hold on to the payload
	}
	name := asciiName(text)
	if address := f.hosts.addresses[strings.TrimSuffix(name, ".")]; address != "" || name == "" {
		return address, nil
	}
	for _, recordType := range [...]uint16{dns.TypeA, dns.TypeAAAA} {
		for _, candidate := range f.resolver.candidates(name) {
			if address, err := f.resolver.answer(ctx, question{candidate, recordType}); address != "" || err != nil {
				return address, err
			}
		}
	}
	return "", nil
}

// asciiName returns a name as DNS has it, or "" for a text that is none.
func asciiName(text string) string {
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(text)
	if err != nil || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '\\' }) {
		return ""
	}
	return name
}

// nameOf returns "" for an address without one.
func (f *filter) nameOf(ctx context.Context, text string) (string, error) {
	address, _ := netip.ParseAddr(strings.TrimSpace(text))
	address = address.Unmap().WithZone("")
	if name := f.hosts.names[address]; name != "" || !address.IsValid() {
		return name, nil
	}
	reversed, _ := dns.ReverseAddr(address.String()) // it is valid
	name, err := f.resolver.answer(ctx, question{reversed, dns.TypePTR})
	name = strings.TrimSuffix(name, ".")
	if readable, err := idna.ToUnicode(name); err == nil {
		name = readable
	}
	return name, err
}

// hosts is what some hosts files say. Of several entries, the first counts.
type hosts struct {
	addresses map[string]string // by the name in lower case
	names     map[netip.Addr]string
}

func (h *hosts) read(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file %s is %w", path, node.ErrNotHere)
	}
	if h.names == nil {
		h.addresses, h.names = map[string]string{}, map[netip.Addr]string{}
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 {
			h.add(words[0], words[1:])
		}
	}
	return err
}

func (h *hosts) add(addressText string, names []string) {
	address, err := netip.ParseAddr(addressText)
	if err != nil {
		return
	}
	if h.names[address] == "" {
		h.names[address] = names[0]
	}
	for _, name := range names {
		if name = strings.ToLower(name); h.addresses[name] == "" {
			h.addresses[name] = addressText
		}
	}
}
