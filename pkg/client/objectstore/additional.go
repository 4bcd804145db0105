package objectstore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// additional is ADDITIONAL_SETTINGS, whose names are those of AWS's Ruby client.
type additional struct {
	forcePathStyle, followRedirects, verifyPeer, unsignedPayload bool
	retryLimit                                                   int
	readTimeout                                                  time.Duration
}

func parseAdditional(settings config.Map[string, string]) (additional, error) {
	a := additional{verifyPeer: true, followRedirects: true, readTimeout: 30 * time.Second}
	flag := func(into *bool) func(string) bool {
		return func(text string) bool {
			value, err := strconv.ParseBool(strings.ToLower(text))
			*into = value
			return err == nil
		}
	}
	parsers := map[string]func(string) bool{
		"force_path_style": flag(&a.forcePathStyle), "follow_redirects": flag(&a.followRedirects),
		"ssl_verify_peer": flag(&a.verifyPeer), "unsigned_payload": flag(&a.unsignedPayload),
		"retry_limit": func(text string) bool {
			limit, err := strconv.ParseUint(text, 10, 8)
			a.retryLimit = int(limit)
			return err == nil
		},
		"http_read_timeout": func(text string) bool {
			timeout, err := time.ParseDuration(text + "s")
			a.readTimeout = timeout
			return err == nil && timeout > 0
		},
	}
	var errs []error
	for _, setting := range settings {
		if parse, known := parsers[strings.ToLower(setting.Key)]; !known {
			errs = append(errs, fmt.Errorf("%s is not supported; these are: %s", setting.Key, strings.Join(slices.Sorted(maps.Keys(parsers)), ", ")))
		} else if !parse(strings.TrimSpace(setting.Value)) {
			errs = append(errs, fmt.Errorf("%s cannot be %q", setting.Key, setting.Value))
		}
	}
	return a, errors.Join(errs...)
}
