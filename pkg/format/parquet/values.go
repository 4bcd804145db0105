package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

func misfit(v *event.Value, reason string) error {
	if !v.IsScalar() {
		return fmt.Errorf("it is %s, which needs the type json", v.Kind())
	}
	return fmt.Errorf("%.60q %s", v.Text(), reason)
}

func appendString(dst []byte, v *event.Value, _ bool) ([]byte, error) {
	if !v.IsScalar() {
		return dst, misfit(v, "")
	}
	return append(dst, event.ValidText(v.Text())...), nil
}

func appendJSON(dst []byte, v *event.Value, _ bool) ([]byte, error) {
	return v.AppendJSON(dst), nil
}

func appendBoolean(dst []byte, v *event.Value, _ bool) ([]byte, error) {
	switch text := strings.TrimSpace(v.Text()); {
	case strings.EqualFold(text, "true"):
		return append(dst, 1), nil
	case strings.EqualFold(text, "false"):
		return append(dst, 0), nil
	default:
		return dst, misfit(v, "is neither true nor false")
	}
}

// timeOf takes no number, whose unit would be a guess.
func timeOf(v *event.Value) (time.Time, error) {
	t, err := timefmt.ParseISO(strings.TrimSpace(v.Text()), time.UTC)
	if err != nil || v.Kind() != event.String {
		return t, misfit(v, "is not an ISO 8601 text, such as the date filter makes")
	}
	return t, nil
}

func appendMicroseconds(dst []byte, v *event.Value, rounds bool) ([]byte, error) {
	t, err := timeOf(v)
	if err == nil && t.Nanosecond()%1000 != 0 && !rounds {
		err = misfit(v, "is finer than microseconds, which needs the type timestamp(9), or PARQUET_ROUND")
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(t.UnixMicro())), err
}

func appendNanoseconds(dst []byte, v *event.Value, _ bool) ([]byte, error) {
	t, err := timeOf(v)
	if err == nil && !time.Unix(0, t.UnixNano()).Equal(t) {
		err = errors.New("it is not between the years 1678 and 2262")
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(t.UnixNano())), err
}

func appendDate(dst []byte, v *event.Value, _ bool) ([]byte, error) {
	const day = 24 * 60 * 60
	t, err := timeOf(v)
	if err == nil && (t.Unix()%day != 0 || t.Nanosecond() != 0) {
		err = misfit(v, "has a time of day in UTC")
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(t.Unix()/day)), err
}

func appendTimeOfDay(dst []byte, v *event.Value, rounds bool) ([]byte, error) {
	t, err := time.Parse(time.TimeOnly, strings.TrimSpace(v.Text()))
	if err != nil || t.Nanosecond()%1000 != 0 && !rounds {
		return dst, misfit(v, "is not a time of day such as 17:05:00.25, down to microseconds")
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(t.Sub(t.Truncate(24*time.Hour)).Microseconds())), nil
}
