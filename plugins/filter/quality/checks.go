package quality

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// bound is one end of a range: a number or a time.
type bound struct {
	text string
	// compare orders a value against the bound, if it is of the same kind.
	compare func(value string) (order int, ok bool)
}

func (b *bound) UnmarshalText(text []byte) error {
	b.text = strings.TrimSpace(string(text))
	if limit, ok := convert.ParseDecimal(b.text); ok {
		b.compare = func(value string) (int, bool) {
			number, ok := convert.ParseDecimal(strings.TrimSpace(value))
			return number.Compare(limit), ok
		}
		return nil
	}
	limit, ok := timeOf(b.text)
	if !ok {
		return fmt.Errorf("%q is neither a number nor an ISO 8601 time", text)
	}
	b.compare = func(value string) (int, bool) {
		t, ok := timeOf(value)
		return t.Compare(limit), ok
	}
	return nil
}

func timeOf(text string) (time.Time, bool) {
	t, err := timefmt.ISO8601(text, timefmt.Context{Zone: time.UTC})
	return t, err == nil
}

// admits reports whether a value is at the bound or on one side of it, -1 or 1.
func (b *bound) admits(value string, side int) bool {
	if b.text == "" {
		return true
	}
	order, ok := b.compare(value)
	return ok && order != -side
}

func rangeCheck(least, most bound) (check, error) {
	if most.text != "" && !least.admits(most.text, 1) {
		return check{}, errors.New("min and max must both be numbers or times, and min not above max")
	}
	return check{
		func(v *event.Value) (bool, error) { return least.admits(v.Text(), 1) && most.admits(v.Text(), -1), nil },
		fmt.Sprintf("is not in the range %s to %s", cmp.Or(least.text, "-∞"), cmp.Or(most.text, "∞")),
	}, nil
}

func enumerationCheck(allowed config.List[string]) (check, error) {
	if len(allowed) == 0 {
		return check{}, errors.New("the list is empty")
	}
	if len(allowed) == 1 && strings.Contains(allowed[0], ",") { // as one value it would quietly turn all events away
		return check{}, fmt.Errorf("%q may be one value or several: write a list, [%[1]s], or for one value a pattern", allowed[0])
	}
	texts, numbers := map[string]bool{}, map[string]bool{}
	for _, text := range allowed {
		texts[text] = true
		if number, ok := convert.ParseDecimal(text); ok {
			numbers[string(number.AppendCanonical(nil))] = true
		}
	}
	return check{func(v *event.Value) (bool, error) {
		if v.Kind() != event.Number {
			return texts[v.Text()], nil
		}
		number, ok := convert.ParseDecimal(v.Text())
		return ok && numbers[string(number.AppendCanonical(make([]byte, 0, 32)))], nil
	}, "is not one of the allowed values"}, nil
}

func patternCheck(pattern string) (check, error) {
	options := regex.Options{Timeout: regex.DefaultTimeout}
	if _, err := regex.Compile(pattern, options); err != nil { // alone, so that a ) cannot close our group
		return check{}, err
	}
	whole, err := regex.Compile(`\A(?:`+pattern+`)\z`, options)
	return check{func(v *event.Value) (bool, error) { return whole.MatchString(v.Text()) }, "does not match the pattern"}, err
}

func formatCheck(name string) (check, error) {
	patterns := map[string]string{
		"integer": `[+-]?[0-9]+`,
		"phone":   `\+?\(?[0-9](?:[ ().-]{0,2}[0-9]){6,14}`,
		"uuid":    `\h{8}(?:-\h{4}){3}-\h{12}`,
	}
	tests := map[string]func(string) bool{
		"number": func(text string) bool { _, ok := convert.ParseDecimal(text); return ok },
		"date":   func(text string) bool { _, ok := timeOf(text); return ok },
		"email":  func(text string) bool { a, err := mail.ParseAddress(text); return err == nil && a.Address == text },
		"url":    func(text string) bool { u, err := url.Parse(text); return err == nil && u.IsAbs() && u.Host != "" },
		"ip":     func(text string) bool { return addressOf(text).IsValid() },
		"ipv4":   func(text string) bool { return addressOf(text).Is4() },
		"ipv6":   func(text string) bool { return addressOf(text).Is6() },
	}
	name = strings.ToLower(name)
	flaw := "does not have the format " + name
	if pattern, ok := patterns[name]; ok {
		c, err := patternCheck(pattern)
		return check{c.passes, flaw}, err
	}
	if test, ok := tests[name]; ok {
		return check{func(v *event.Value) (bool, error) { return test(v.Text()), nil }, flaw}, nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(patterns)), maps.Keys(tests))
	slices.Sort(names)
	return check{}, fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}

func addressOf(text string) netip.Addr {
	address, _ := netip.ParseAddr(text) // the zero address is of no family
	return address
}
