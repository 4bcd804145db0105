package condition_test

import (
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
)

const payload = `{"n":500,"digits":"500","nine":"9","id":9007199254740993,"zero":0,"empty":"","nil":null,"yes":true,"no":false,
	"word":"True","s":"GET /a_b 50%","lines":"a\nb","path":"C:\\temp","tags":["x",2],"o":{"k":"v","in":{"l":[1,2]}},"twin":{"in":{"l":[1,2.0]},"k":"v"},
	"a.b":1,"two words":1,"이름":"값","notes":1,"at":"2026-01-31T23:30:00+01:00","us":"01/31/2026"}`

var (
	holding = []string{
		`[n] == 500`, `n == 5e2`, `500.0 == n`, `n != 501`, `n>=500`, `n <= 500`, `n > -1`, `n < 500.0000000000000000001`,
		`id > 9007199254740992`, `id != 9007199254740992`, `id < 1e999999999`,
		`digits == 500`, `n == "500"`, `digits >= 500`, `nine < digits`, `nine < "10"`, `digits != "500.0"`, `s != 500`,
		`word == true`, `yes == true`, `no != true`, `zero != false`, `s < "H"`, `s != "get /a_b 50%"`,
		`missing == null`, `nil == null`, `missing != 1`, `missing != ""`, `empty != null`, `missing not in [1]`, `missing !~ /a/`,
		`[o][in][l][-1] == 2`, `o.in.l[0] == 1`, `o["k"] == 'v'`, `[o].k == "v"`, `[a.b]`, `[two words]`, `이름 == "\uac12"`, `notes`,
		`o == twin`, `tags == ["x", 2]`, `tags != []`, `[o][k] == [twin][k]`, `[o][k] == twin.k`,
		`[zero]`, `empty`, `o`, `![no]`, `!nil`, `not missing`, `!!yes`, `true`,
		`"x" in [tags]`, `2 in tags`, `"y" not in [tags]`, `n in [500]`, `n in [1, 500]`, `n IN (1, 500)`, `digits in [500, 502]`,
		`o.k in ["v"]`, `"ET" in [s]`, `"k" in [o]`, `50 not in [n]`, `"a" not in [missing]`, `"]" in ["]", ","]`,
		`s.contains("GET")`, `o["k"].contains('v')`, `[tags].contains(2)`, `["a", "v"].contains(o.k)`, `s.contains("z") == false`,
		`s =~ /^GET \/a/`, `s =~ "\d+%$"`, `s =~ "\\d"`, `n =~ /^5\d\d$/`, `s !~ /(?<!G)ET/`, `lines =~ /^b$/`,
		`lines == "a\nb"`, `path == 'C:\temp'`, `path == "C:\\temp"`, `"\"" == '"'`,
		`s like "a_b"`, `s like "GET%"`, `s LIKE '%50\%'`, `s like "G_T"`, `s not like "ET%"`, `s not like "G.T"`, `s not like 'G\_T'`, `lines like "a%"`,
		`n between 500 and 599`, `n not between 1 and 499`, `s between "A" and "H"`, `n between 1 and 500 and yes`,
		`at between "2026-01-01" and "2026-01-31"`, `at < "2026-01-31T22:31:00Z"`, `at not between "2026-01-01" and "2026-01-31 22:00"`,
		`at between "2026-01-01" and "9999-12-31"`, `@timestamp > "2026-03-01"`, `[@timestamp] > [at]`,
		`yes or no and no`, `yes || yes xor yes`, `yes xor yes and no`, `no nand no`, `yes nand no`, `no xor yes`, `!(yes && no)`,
		`logstash(1) and logstash("[a]")`, `!logstash(digits == 500) and digits == 500`, `logstash((nine > "10"))`, `logstash == null`,
		`not n == 1`, `yes or s > 1`, "yes\n  AND (no OR yes)",
	}
	failing = []string{
		`missing`, `[no]`, `nil`, `missing > 1`, `missing <= 1`, `nil < 1`, `missing =~ /.*/`, `missing like "%"`, `missing between 1 and 2`,
		`empty == 0`, `tags == "x"`, `o == tags`, `n in []`, `missing in [s]`, `a.b`, `at between "2026-01-01" and "2026-01-30"`,
		`(yes or no) and no`, `yes nand yes`, `yes xor yes`, `no and s > 1`, `!yes or no`, `s.contains("G") != true`,
	}
	unanswerable = map[string]string{
		`[s] > 1`:               `cannot order [s] ("GET /a_b 50%") against 1`,
		`!(empty < 1)`:          `cannot order`,
		`yes > 0 or yes`:        `yes (a boolean)`,
		`tags >= 1`:             `an array`,
		`us > "2026-01-01"`:     `"01/31/2026"`,
		`n < "2026-01-01"`:      `n (a number)`,
		`s not between 1 and 2`: `cannot order`,
		`tags !~ /x/`:           `tags is an array`,
	}
	refused = map[string]string{
		``:                  `column 1: expected a field or a value, but the condition ends`,
		`a = 1`:             `column 3: expected an operator such as ==`,
		`이름 == `:            `column 6: expected a field or a value`,
		"a and\n  (b":       `line 2, column 5: expected )`,
		`a == "x`:           `column 6: this " is not closed`,
		`[a == 1`:           `column 1: this [ is not closed`,
		`a =~ /(/`:          `column 6: `,
		`a =~ b`:            `column 6: expected a pattern`,
		`a like 5`:          `column 8: expected a pattern in quotes`,
		`a not b`:           `column 7: expected in, like or between`,
		`a between 1 or 2`:  `column 13: expected and`,
		`a == 1 or 2`:       `expected an operator after 2`,
		`[level] == ERROR`:  `column 12: write the text as "ERROR", or the field as [ERROR]`,
		`a > 2026-01-01`:    `column 5: 2026-01-01 is not a number`,
		`a in [x, y]`:       `column 7: expected a number or a text in quotes`,
		`a.startsWith("x")`: `column 3: there is no method startsWith`,
		`a[b]`:              `column 3: expected an index or a name in quotes`,
		`a and or b`:        `column 7: expected a field`,
		`1 < a < 2`:         `column 7: `,
	}
)

func sample(tb testing.TB) *event.Event {
	e := event.New(event.DefaultLimits)
	if err := e.Reset(&event.Message{Payload: []byte(payload), EventTime: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}); err != nil || !e.IsObject() {
		tb.Fatal("the sample is no object", err)
	}
	return e
}

func evaluate(t *testing.T, text string) (bool, error) {
	c, err := condition.Parse(text)
	if err != nil {
		t.Errorf("%.100s: %v", text, err)
		return false, nil
	}
	return c.Holds(sample(t))
}

func TestAnswers(t *testing.T) {
	for want, texts := range map[bool][]string{true: holding, false: failing} {
		for _, text := range texts {
			if got, err := evaluate(t, text); got != want || err != nil {
				t.Errorf("%s is %v, %v; want %v", text, got, err, want)
			}
		}
	}
	for text, want := range unanswerable {
		if got, err := evaluate(t, text); got || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range refused {
		if _, err := condition.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want an error with %q", text, err, want)
		}
	}
}

func TestNestingIsBoundedButLengthIsNot(t *testing.T) {
	for _, opening := range []string{"(", "!", "not ", "[a]"} {
		if _, err := condition.Parse(strings.Repeat(opening, 100_000)); err == nil || !strings.Contains(err.Error(), "256") {
			t.Errorf("many of %s gave %v", opening, err)
		}
	}
	if got, err := evaluate(t, strings.Repeat("no or ", 20_000)+"yes"); !got {
		t.Errorf("a long condition is false, %v", err)
	}
}

// Whatever compiles can be tested, and its negation has the opposite answer.
func FuzzParse(f *testing.F) {
	for _, text := range append(holding, failing...) {
		f.Add(text)
	}
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := condition.Parse(text)
		if err != nil {
			if !strings.Contains(err.Error(), "column ") {
				t.Errorf("%q: no column in %v", text, err)
			}
			return
		}
		holds, failure := c.Holds(sample(t))
		negated, err := condition.Parse("!(" + text + ")")
		if err != nil {
			if !strings.Contains(err.Error(), "too deeply") {
				t.Errorf("%q in brackets: %v", text, err)
			}
			return
		}
		if opposite, err := negated.Holds(sample(t)); failure == nil && err == nil && opposite == holds {
			t.Errorf("%q and its negation are both %v", text, holds)
		}
	})
}
