package useragent

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ua-parser/uap-go/uaparser"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// rules are uap-core's. Its Go library tries every one on every header, which takes milliseconds, so only its data is used.
type rules struct {
	browsers, systems, devices []rule
	prefilter                  prefilter
}

type rule struct {
	pattern      *regex.Regexp
	needs        []clause
	replacements product // with $1 to $9
}

var builtInRules = sync.OnceValues(func() (*rules, error) { return parseRules(uaparser.DefinitionYaml) })

func parseRules(text []byte) (*rules, error) {
	document, err := config.Parse(strings.TrimPrefix(string(text), "\uFEFF"))
	if err != nil {
		return nil, err
	}
	var lists map[string][]map[string]string
	if document.Decode(&lists) != nil {
		return nil, errors.New("must hold the lists user_agent_parsers, os_parsers and device_parsers, as uap-core's regexes.yaml does")
	}
	r := &rules{}
	var errs []error
	compile := func(list string, replacements ...string) (compiled []rule) {
		if lists[list] == nil {
			errs = append(errs, fmt.Errorf("has no list %s", list))
		}
		for i, written := range lists[list] {
			one, err := r.compile(written, replacements)
			if err != nil {
				errs = append(errs, fmt.Errorf("rule %d of %s: %w", i+1, list, err))
			}
			compiled = append(compiled, one)
		}
		return compiled
	}
	r.browsers = compile("user_agent_parsers", "family", "v1", "v2", "v3", "v4")
	r.systems = compile("os_parsers", "os", "os_v1", "os_v2", "os_v3", "os_v4")
	r.devices = compile("device_parsers", "device")
	return r, errors.Join(errs...)
}

func (r *rules) compile(written map[string]string, replacements []string) (compiled rule, err error) {
	pattern := written["regex"]
	if pattern == "" {
		return compiled, errors.New("it has no regex")
	}
	if written["regex_flag"] == "i" {
		pattern = "(?i)" + pattern
	}
	tree, err := syntax.Parse(pattern, false)
	if err != nil {
		return compiled, err
	}
	compiled.needs = r.prefilter.add(tree.Root)
	for i, name := range replacements {
		compiled.replacements[i] = cmp.Or(written[name+"_replacement"], fmt.Sprint("$", i+1))
	}
	compiled.pattern, err = regex.Compile(pattern, regex.Options{Timeout: regex.DefaultTimeout})
	return compiled, err
}

func (r *rules) parse(header string) (c client, err error) {
	c.header = header
	met := r.prefilter.scan(header)
	var errs [3]error
	c.browser, errs[0] = firstMatch(r.browsers, header, met)
	c.os, errs[1] = firstMatch(r.systems, header, met)
	c.device, errs[2] = firstMatch(r.devices, header, met)
	return c, cmp.Or(errs[:]...)
}

func firstMatch(list []rule, header string, met clauseSet) (found product, err error) {
	for i := range list {
		candidate := &list[i]
		if !met.hasAll(candidate.needs) {
			continue
		}
		_, err = candidate.pattern.Find(header, 0, func(m regex.Match) {
			for part, replacement := range candidate.replacements {
				found[part] = expand(replacement, &m)
			}
		})
		if err != nil || found[family] != "" {
			return found, err
		}
	}
	return product{family: "Other"}, nil
}

func expand(replacement string, m *regex.Match) (text string) {
	for {
		before, after, _ := strings.Cut(replacement, "$")
		if after == "" || after[0] < '1' || after[0] > '9' {
			return strings.TrimSpace(text + replacement)
		}
		capture, _ := m.Text(int(after[0] - '0'))
		text, replacement = text+before+capture, after[1:]
	}
}
