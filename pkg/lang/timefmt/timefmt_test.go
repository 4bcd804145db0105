package timefmt_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/timefmt"
)

func contextOf(tb testing.TB, zoneName, localeName string) timefmt.Context {
	zone, err := timefmt.LoadZone(cmp.Or(zoneName, "UTC"))
	if err != nil {
		tb.Fatal(err)
	}
	locale, err := timefmt.LoadLocale(cmp.Or(localeName, "en"))
	if err != nil {
		tb.Fatal(err)
	}
	return timefmt.Context{Zone: zone, Locale: locale, Now: func() time.Time { return time.Date(2025, 1, 10, 0, 0, 0, 0, time.UTC) }}
}

// A want that starts with ! is part of the error.
var readings = []struct{ format, text, want, zone, locale string }{
	{"ISO8601", "2024-02-29T01:02:03Z", "2024-02-29T01:02:03.000Z", "", ""},
	{"iso8601", " 2024-02-29 01:02:03,5 +0530 ", "2024-02-28T19:32:03.500Z", "", ""},
	{"ISO8601", "20240229t010203.1234567891-01", "2024-02-29T02:02:03.123456789Z", "", ""},
	{"ISO8601", "2024-07-01", "2024-06-30T15:00:00.000Z", "+09:00", ""},
	{"ISO8601", "2016-12-31T23:59:60Z", "2017-01-01T00:00:00.000Z", "", ""},
	{"ISO8601", "2024-10-27T02:30", "2024-10-27T00:30:00.000Z", "Europe/Paris", ""},
	{"ISO8601", "2024-11-03T01:30", "2024-11-03T05:30:00.000Z", "America/New_York", ""},
	{"ISO8601", "2024-03-10T02:30", "!clocks skip it", "America/New_York", ""},
	{"ISO8601", "2011-12-30T12:00", "!clocks skip it", "Pacific/Apia", ""},
	{"ISO8601", "2023-02-29", "!no day 2023-02-29", "", ""},
	{"ISO8601", "2023-01-01T25:00", "!no time", "", ""},
	{"ISO8601", "9999-12-31T23:00-05:00", "!out of range", "", ""},
	{"ISO8601", "2023-01-01T10:", "!does not fit", "", ""},
	{"ISO8601", "1700000000", "!does not fit", "", ""},
	{"UNIX", "1700000000.000001", "2023-11-14T22:13:20.000001Z", "Asia/Seoul", ""},
	{"UNIX", "1.7e9", "2023-11-14T22:13:20.000Z", "", ""},
	{"UNIX", "-1.25", "1969-12-31T23:59:58.750Z", "", ""},
	{"UNIX", "1700000000000", "!too large", "", ""},
	{"UNIX", "0x1ep3", "!does not fit", "", ""},
	{"UNIX", "", "!does not fit", "", ""},
	{"UNIX_MS", "1700000000001.5", "2023-11-14T22:13:20.001500Z", "", ""},
	{"UNIX_MS", "1700000000123456", "!too large", "", ""},
	{"UNIX_US", "1700000000123456", "2023-11-14T22:13:20.123456Z", "", ""},
	{"UNIX_US", "1700000000123456789", "!too large", "", ""},
	{"UNIX_NS", "1700000000123456789", "2023-11-14T22:13:20.123456789Z", "", ""},
	{"UNIX_NS", "9999999999999999999", "!does not fit", "", ""},
	{"yyyy-MM-dd HH:mm:ss.SSS.SSS", "2025-02-09 16:00:54.350.008", "2025-02-09T16:00:54.350008Z", "", ""},
	{"yyyy-MM-dd HH:mm:ss,SSS SSS SSS", "2025-02-09 16:00:54,350 008 001", "2025-02-09T16:00:54.350008001Z", "", ""},
	{"yyyy-MM-dd HH:mm:ss.SSS.SSS", "2025-02-09 16:00:54.350.8", "!does not fit", "", ""},
	{"TAI64N", "@400000006553f10a00000001", "2023-11-14T22:13:20.000000001Z", "", ""},
	{"TAI64N", "400000006553f10affffffff", "!does not fit", "", ""},
	{"dd/MMM/yyyy:HH:mm:ss Z", "09/FEB/2025:10:11:12 -0330", "2025-02-09T13:41:12.000Z", "Asia/Seoul", ""},
	{"yyyyMMddHHmmssSSS", "20250209101112013", "2025-02-09T10:11:12.013Z", "", ""},
	{"yyMMdd HHmmss", "450209 101112", "1945-02-09T10:11:12.000Z", "", ""},
	{"d.M.yy", "9.2.44", "2044-02-09T00:00:00.000Z", "", ""},
	{"d.M.yyyy", "9.2.25", "!does not fit", "", ""},
	{" yyyy-MM-dd'T'HH 'o''clock' ", "2025-02-09T10 o'clock", "2025-02-09T10:00:00.000Z", "", ""},
	{"EEE, d MMM yyyy h:mm a", "Monday, 1 Sept 2025 12:05\u202fam", "2025-09-01T00:05:00.000Z", "", ""},
	{"yyyy-MM-dd hh:mm", "2025-02-09 12:05", "2025-02-09T12:05:00.000Z", "", ""},
	{"yyyy-MM-dd hh:mm", "2025-02-09 13:05", "!does not fit", "", ""},
	{"yyyy-MM-dd HH:mm a", "2025-02-09 01:05 PM", "2025-02-09T13:05:00.000Z", "", ""},
	{"yyyy-MM-dd kk", "2025-02-09 24", "2025-02-09T00:00:00.000Z", "", ""},
	{"yyyy-DDD", "2024-366", "2024-12-31T00:00:00.000Z", "", ""},
	{"yyyy-DDD", "2025-366", "!no day 366", "", ""},
	{"xxxx-'W'ww-e", "2020-W53-7", "2021-01-03T00:00:00.000Z", "", ""},
	{"xxxx-ww", "2021-53", "!no week 53", "", ""},
	{"yyyy-MM-dd HH ZZZ", "2025-07-01 12 America/Los_Angeles", "2025-07-01T19:00:00.000Z", "", ""},
	{"yyyy-MM-dd HH ZZZ", "2025-07-01 12 Local", "!does not fit", "", ""},
	{"yyyy-MM-dd HH z", "2025-07-01 12 CEST", "2025-07-01T10:00:00.000Z", "", ""},
	{"yyyy-MM-dd HH z", "2025-07-01 12 CST", "2025-07-01T18:00:00.000Z", "", ""},
	{"yyyy-MM-dd HH z", "2025-07-01 12 CST", "2025-07-01T04:00:00.000Z", "Asia/Shanghai", ""},
	{"yyyy-MM-dd HH z", "2025-07-01 12 IST", "!ambiguous", "", ""},
	{"MMM d", "Feb  5", "2025-02-05T00:00:00.000Z", "", ""},
	{"MMM d", "Feb 29", "2024-02-29T00:00:00.000Z", "", ""},
	{"MMM d", "Nov 30", "2024-11-30T00:00:00.000Z", "", ""},
	{"DDD", "366", "2024-12-31T00:00:00.000Z", "", ""},
	{"d MMM yyyy", "3 févr. 2025", "2025-02-03T00:00:00.000Z", "", "fr_CA"},
	{"d MMM. yyyy", "3 Mrz. 2025", "2025-03-03T00:00:00.000Z", "", "de"},
	{"d MMM yyyy", "3 Feb 2025", "2025-02-03T00:00:00.000Z", "", "fr"},
	{"d MMMM yyyy", "3 МАРТА 2025", "2025-03-03T00:00:00.000Z", "", "ru"},
	{"yyyy년 MMM d일 a h:mm", "2025년 11월 3일 오후 2:05", "2025-11-03T05:05:00.000Z", "Asia/Seoul", "ko-KR"},
	{"yyyy年M月d日 ah:mm", "2025年11月3日 午後2:05", "2025-11-03T14:05:00.000Z", "", "ja"},
}

func TestParse(t *testing.T) {
	for _, c := range readings {
		parse, err := timefmt.NewParser(c.format)
		if err != nil {
			t.Fatal(err)
		}
		at, err := parse(c.text, contextOf(t, c.zone, c.locale))
		if reason, fails := strings.CutPrefix(c.want, "!"); fails {
			if err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%q as %s is %v, %v; want an error with %q", c.text, c.format, at, err, reason)
			}
		} else if got := string(timefmt.AppendISO(nil, at)); err != nil || got != c.want {
			t.Errorf("%q as %s is %s, %v; want %s", c.text, c.format, got, err, c.want)
		}
	}
}

func TestWrongLayouts(t *testing.T) {
	for layout, want := range map[string]string{
		"": "empty", "yyyy 'at": "not closed", "yyyy-MM-ddTHH": "needs single quotes", "YYYY-MM-DD": "day of the year",
		"yyyy-mm-dd": "no month", "yyyy-MM-dd HH:MM": "month twice", "HH:mm:SS": "the second is s",
		"%Y-%m-%dT%H:%M:%S%z": "yyyy-MM-dd'T'HH:mm:ssZ", "%d/%b/%Y": "dd/MMM/yyyy", "%s": "write UNIX", "%c": "a Joda layout",
	} {
		if _, err := timefmt.NewParser(layout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want an error with %q", layout, err, want)
		}
	}
}

func TestZonesThatDependOnTheHostAreRefused(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "posixrules", "Europe/./Paris", "/etc/localtime", "+24:00"} {
		if zone, err := timefmt.LoadZone(name); err == nil {
			t.Errorf("%q is the zone %s", name, zone)
		}
	}
}

func TestAppend(t *testing.T) {
	at := time.Date(2021, 1, 3, 0, 4, 5, 67_890_000, contextOf(t, "Asia/Seoul", "").Zone)
	for text, want := range map[string]string{
		"YYYY.MM.dd": "2021.01.03", "yy-M-d DDD": "21-1-3 003", "xxxx.ww.e": "2020.53.7", "EEE EEEE MMM MMMM": "Sun Sunday Jan January",
		"HH kk hh KK a": "00 24 12 00 AM", "m:ss.SSS SSSSSS": "4:05.067 890000", "Z ZZ ZZZ z XXX": "+0900 +09:00 Asia/Seoul KST +09:00",
		"'day' d''": "day 3'",
	} {
		layout, err := timefmt.Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(layout.Append(nil, at)); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

// Any time that is read can be written, and read again.
func FuzzParser(f *testing.F) {
	for _, c := range readings {
		f.Add(c.format, c.text)
	}
	context := contextOf(f, "Europe/Berlin", "ru")
	f.Fuzz(func(t *testing.T, format, text string) {
		if layout, err := timefmt.Compile(format); err == nil && len(layout.Append(nil, context.Now())) == 0 {
			t.Errorf("%q writes nothing", format)
		}
		parse, err := timefmt.NewParser(format)
		if err != nil {
			return
		}
		at, err := parse(text, context)
		if err != nil {
			return
		}
		if again, err := timefmt.ParseISO(string(timefmt.AppendISO(nil, at)), context.Zone); err != nil || !again.Equal(at) {
			t.Errorf("%q as %q is %v, and then %v, %v", text, format, at, again, err)
		}
	})
}

// The standard library is the oracle for RFC 3339.
func FuzzISO(f *testing.F) {
	f.Add(int64(1709164800), uint32(120_000_000), int16(-210))
	f.Fuzz(func(t *testing.T, seconds int64, nanoseconds uint32, minutes int16) {
		want := time.Unix(seconds%50e9, int64(nanoseconds)).In(time.FixedZone("", int(minutes%1440)*60))
		text := want.Format(time.RFC3339Nano)
		if got, err := timefmt.ParseISO(text, time.UTC); err != nil || !got.Equal(want) {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	})
}
