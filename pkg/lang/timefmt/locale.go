package timefmt

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/goodsign/monday"
)

// Locale holds a language's names for months, days and the halves of a day.
// It knows the English ones too, since most logs keep to those whatever the language.
type Locale struct {
	months, days, halves []name // longest first
}

type name struct {
	text    string
	number  int
	initial byte // in lower case, if it is ASCII
}

// The main country of each language whose code is not the country's own.
var mainCountry = map[string]string{
	"en": "US", "ko": "KR", "ja": "JP", "zh": "CN", "sv": "SE", "da": "DK", "cs": "CZ", "uk": "UA", "el": "GR",
}

// LoadLocale returns the locale with a tag such as fr, fr-FR or fr_FR.
func LoadLocale(tag string) (*Locale, error) {
	language, country, _ := strings.Cut(strings.ReplaceAll(tag, "-", "_"), "_")
	language = strings.ToLower(language)
	known := monday.ListLocales()
	// The country asked for, else the language's main one, else any.
	for _, country := range []string{cmp.Or(country, "none"), cmp.Or(mainCountry[language], language), ""} {
		for _, locale := range known {
			if strings.HasPrefix(string(locale), language+"_"+strings.ToUpper(country)) {
				return newLocale(locale), nil
			}
		}
	}
	return nil, fmt.Errorf("unknown locale %.60q: write a tag such as en, de or pt-BR", tag)
}

func newLocale(own monday.Locale) *Locale {
	l := &Locale{}
	for _, locale := range []monday.Locale{own, monday.LocaleEnUS} {
		// Some languages decline a month's name after a day's number.
		add := func(names *[]name, number int, t time.Time, layouts ...string) {
			for _, layout := range layouts {
				text := strings.TrimPrefix(monday.Format(t, layout, locale), "1 ")
				*names = withName(*names, strings.TrimSuffix(text, "."), number)
			}
		}
		for month := 1; month <= 12; month++ {
			add(&l.months, month, time.Date(2001, time.Month(month), 1, 0, 0, 0, 0, time.UTC), "Jan", "January", "2 Jan", "2 January")
		}
		for day := 1; day <= 7; day++ {
			add(&l.days, day, time.Date(2001, 1, day, 0, 0, 0, 0, time.UTC), "Mon", "Monday")
		}
		for half := range 2 {
			add(&l.halves, half, time.Date(2001, 1, 1, 12*half, 0, 0, 0, time.UTC), "PM")
		}
	}
	l.months = withName(withName(l.months, "Sept", 9), "Mrz", 3) // common, but not in the library
	return l
}

// withName adds a name that is new, after all that are at least as long.
func withName(names []name, text string, number int) []name {
	if text == "" || slices.ContainsFunc(names, func(n name) bool { return n.text == text }) {
		return names
	}
	at := sort.Search(len(names), func(i int) bool { return len(names[i].text) < len(text) })
	return slices.Insert(names, at, name{text, number, text[0] | 0x20})
}
