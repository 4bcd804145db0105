package dns

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/numastash/numastash/pkg/config"
)

type nameservers struct {
	addresses []string // with their ports
	search    []string
	ndots     int
}

// nameserverSetting is a list of servers, or a map with that list as its address.
type nameserverSetting struct {
	config.Block
}

func (s *nameserverSetting) Decode(text string) error {
	parsed, err := config.Parse(text)
	if err != nil {
		return err
	}
	return s.UnmarshalYAML(parsed)
}

func (nameserverSetting) SettingType() config.Type {
	return config.Type{Kind: config.KindAny, Name: "list or map"}
}

func (s nameserverSetting) read() (nameservers, error) {
	if s.Block == (config.Block{}) {
		return nameservers{}, nil
	}
	var hosts, search config.List[string]
	read, ndots := config.Into(&hosts), 1
	if s.IsMap() {
		read = func(b config.Block) error {
			return b.Read(map[string]func(config.Block) error{"address": config.Into(&hosts), "search": config.Into(&search), "ndots": config.Into(&ndots)})
		}
	}
	if err := read(s.Block); err != nil {
		return nameservers{}, err
	}
	return newNameservers(hosts, search, ndots)
}

func systemNameservers() (nameservers, error) {
	system, err := dns.ClientConfigFromFile("/etc/resolv.conf")
	if err != nil {
		return nameservers{}, fmt.Errorf("is not set: %w", err)
	}
	return newNameservers(system.Servers, system.Search, system.Ndots)
}

func newNameservers(hosts, search []string, ndots int) (nameservers, error) {
	n := nameservers{search: search, ndots: ndots}
	for _, host := range strings.Fields(strings.ReplaceAll(strings.Join(hosts, " "), ",", " ")) {
		if _, err := netip.ParseAddr(host); err == nil || !strings.Contains(host, ":") {
			host = net.JoinHostPort(host, "53")
		}
		if _, _, err := net.SplitHostPort(host); err != nil {
			return n, err
		}
		n.addresses = append(n.addresses, host)
	}
	if n.addresses == nil {
		return n, errors.New("no server is named")
	}
	return n, nil
}

// candidates returns the names to ask for, in order.
func (n *nameservers) candidates(name string) []string {
	names := (&dns.ClientConfig{Search: n.search, Ndots: n.ndots}).NameList(name)
	return slices.DeleteFunc(names, func(name string) bool {
		_, isValid := dns.IsDomainName(name)
		return !isValid
	})
}
