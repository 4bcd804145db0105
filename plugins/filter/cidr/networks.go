package cidr

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// networks is a set that takes one look-up for each length of prefix, however many it holds.
type networks struct {
	prefixes map[netip.Prefix]bool
	lengths  []int
}

// parseNetworks reads a list with commas. Beside an error, it returns those that it could read.
func parseNetworks(list string) (n *networks, err error) {
	n = &networks{prefixes: map[netip.Prefix]bool{}}
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		prefix := parsePrefix(item)
		if prefix.IsValid() {
			n.add(prefix)
		} else if item != "" && err == nil {
			err = fmt.Errorf("%.60q is not a network such as 10.0.0.0/8", item)
		}
	}
	return n, err
}

func (n *networks) add(prefix netip.Prefix) {
	n.prefixes[prefix.Masked()] = true
	if !slices.Contains(n.lengths, prefix.Bits()) {
		n.lengths = append(n.lengths, prefix.Bits())
	}
}

// parsePrefix returns an invalid prefix for a text that is neither an address nor a network.
func parsePrefix(text string) netip.Prefix {
	before, after, isNetwork := strings.Cut(text, "/")
	address, err := netip.ParseAddr(before)
	if err != nil {
		return netip.Prefix{}
	}
	if !isNetwork {
		return netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
	}
	if mask, err := netip.ParseAddr(after); err == nil {
		if ones, bits := net.IPMask(mask.AsSlice()).Size(); bits == address.BitLen() {
			return netip.PrefixFrom(address, ones)
		}
	}
	prefix, _ := netip.ParsePrefix(text)
	return prefix
}

func isInAny(text string, all []*networks) bool {
	address := parsePrefix(strings.TrimSpace(text))
	for _, n := range all {
		for _, length := range n.lengths {
			if length <= address.Bits() && n.prefixes[netip.PrefixFrom(address.Addr(), length).Masked()] {
				return true
			}
		}
	}
	return false
}
