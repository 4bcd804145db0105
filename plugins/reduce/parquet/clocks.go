package parquet

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parquet"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// clock brings one column's dates, times or timestamps into the form that pkg/format/parquet takes.
type clock struct {
	field   event.Ref
	formats []string
	parsers []timefmt.Parser
	context timefmt.Context
	layout  string
	// unsetOption is the format of a date or timestamp, if the user has given none.
	unsetOption string
}

func (s *settings) newClocks(setup *node.Setup) (clocks []clock, err error) {
	english, _ := timefmt.LoadLocale("en")
	for _, kind := range []struct {
		name, format, layout string
		zone                 *time.Location
		defaults             []string
	}{
		{"date", s.DateFormat, time.DateOnly, time.UTC, []string{"yyyy-MM-dd", "UNIX_MS"}},
		{"time", s.TimeFormat, "15:04:05.999999999", time.UTC, []string{"HH:mm:ss.S", "HH:mm:ss", "HH:mm", "UNIX_MS"}},
		{"timestamp", s.TimestampFormat, time.RFC3339Nano, s.Timezone.Location, []string{"UNIX_MS", "ISO8601"}},
	} {
		option := strings.ToUpper(kind.name) + "_FORMAT"
		c := clock{formats: kind.defaults, layout: kind.layout, context: timefmt.Context{Zone: kind.zone, Locale: english, Now: setup.Now}}
		if kind.format != "" {
			c.formats = []string{kind.format}
		} else if kind.name != "time" {
			c.unsetOption = option
		}
		for _, format := range c.formats {
			parser, wrong := timefmt.NewParser(format)
			c.parsers, err = append(c.parsers, parser), errors.Join(err, config.Wrong(option, wrong))
		}
		before := len(clocks)
		for _, column := range s.Schema.Map {
			if name, _, _ := strings.Cut(column.Value.String(), "("); name == kind.name {
				c.field = column.Key
				clocks = append(clocks, c)
			}
		}
		if kind.format != "" && len(clocks) == before {
			err = errors.Join(err, config.Wrongf(option, "the schema has no column of the type %s", kind.name))
		}
	}
	return clocks, err
}

// As milliseconds, these would be in the first months of 1970, or in the 23rd century and later.
var unlikeMilliseconds = regexp.MustCompile(`^((19|20)\d{6}|\d{10}|\d{14,})(\.\d+)?$`)

func (c *clock) standardize(e *event.Event, missing *convert.Missing) error {
	v := e.Stored(c.field)
	if v.Kind() <= event.Null || parquet.IsMissing(v, missing) {
		return nil
	}
	if c.unsetOption != "" && unlikeMilliseconds.MatchString(v.Text()) {
		return fmt.Errorf("%s: %s may be seconds or a date's digits, and not milliseconds: %s decides that", c.field, v.Text(), c.unsetOption)
	}
	for _, parse := range c.parsers {
		t, err := parse(v.Text(), c.context)
		if err == nil {
			return e.Set(c.field, e.NewString(t.UTC().Format(c.layout)))
		}
		if !errors.Is(err, timefmt.ErrMismatch) {
			return fmt.Errorf("%s: %w", c.field, err)
		}
	}
	return fmt.Errorf("%s: %.60q fits none of the formats %q", c.field, v.Text(), c.formats)
}
