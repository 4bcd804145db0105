package regex_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/regex"
)

func compile(tb testing.TB, pattern string, options regex.Options) *regex.Regexp {
	tb.Helper()
	re, err := regex.Compile(pattern, options)
	if err != nil {
		tb.Fatalf("%s: %v", pattern, err)
	}
	return re
}

func TestDialect(t *testing.T) {
	// Each text has «» around every match.
	for _, c := range [][2]string{
		{`[[:alpha:]]+`, "1«aé»:«b»"},
		{`[[:^digit:][:punct:]]+`, "1«a$»2"},
		{`[[:punct:]]+`, "a«$+<¿»b"},
		{`\p{Punct}+`, "a$«!¿»b"},
		{`[[:print:]]+`, "\x01«a é»\t"},
		{`[[:upper:]][[:lower:]][[:blank:]][[:xdigit:]]`, "«Éa\tF» Éa G"},
		{`\h+`, "h«09aF»g"},
		{`\H+`, "«h»0«g»"},
		{`\w+`, "«a_1»é«b»"},
		{`\d+`, "«1»٣«2»"},
		{`\s+`, "a« \t\v\f\r\n»\u00a0"},
		{`\ba\b`, "éa «a» aé"},
		{`[a-c[x-z]]+`, "«axz»d[]"},
		{`[a-z&&[^aeiou]]+`, "a«bc»e&"},
		{`[^a-z&&[^x]]+`, "a«x1»b"},
		{`[]a]+`, "b«]a»"},
		{`[^]a]+`, "]«b»a"},
		{`[\w-.]+`, "«a-b.c»,"},
		{`[a-c-e]+`, "«a-e»d"},
		{`[a\b]+`, "«a\b»b"},
		{`x[a&&b]|y`, "xa«y»"},
		{`ba{,2}`, "«baa»a«b»"},
		{`a{,}`, "a«a{,}»"},
		{`{a}{`, "«{a}{»"},
		{`a{1,2}+a`, "«aaaaa»"},
		{`ba{2}?`, "«baa»«b»a"},
		{`a{1,3}?`, "«a»«a»"},
		{`a++a|b?+b|c*+c`, "aaa b cc «bb»"},
		{`(?>a|ab)c`, "abc «ac»"},
		{`(?<=id=)\d+(?!\d|px)`, "1 id=«42» id=7px"},
		{`(?<!-)\b\d(?=%)`, "-1% «2»% 3"},
		{`a.b`, "a\nb «a\rb»"},
		{`(?m)a.b`, "«a\nb»"},
		{`(?m:.)(?-m:.)`, "«\na»b\n"},
		{`(?i)straße`, "«STRAßE»"},
		{`(?i)[^a]`, "aA«b»"},
		{`(?i)[\W]`, "kKsS«-»"},
		{`(?i)é[a-c]`, "«ÉB»"},
		{`a(?i)b|c`, "«aB» «aC» c"},
		{`((?i)a)a`, "«Aa» AA"},
		{"(?x) a b # note\n [ ] \\  c +", "«ab  cc»"},
		{`a(?#no\)te)+`, "«aa»"},
		{`^a`, "«a»a\n«a»"},
		{`a$`, "a«a»\na\r\n«a»"},
		{`^`, "«»a\n«»b\n"},
		{`\Aa|b\z`, "«a»b\nab\n"},
		{`a\Z`, "a\n«a»\n"},
		{`\R`, "a«\r\n»«\n»"},
		{`(a|b)\1`, "ab«aa»"},
		{`(a)(b)\k<-2>\k'2'`, "«abab»"},
		{`(?i)(a)\1`, "«aA»"},
		{`(?<[q][r]:x-y@>['"]).*?\k<[q][r]:x-y@>`, `«'a"b'»`},
		{`(?:(?<n>a)|(?'n'b))\k<n>`, "«aa»«bb»ab"},
		{`(?:(a)|b)\1`, "b«aa»"},
		{`\p{Greek}\P{L}\p{^Lu}\p{uppercase letter}`, "«α1aB»"},
		{`\x41\101\0\e\cA\u00e9\u{1F600}\xC3\xA9`, "«AA\x00\x1b\x01é😀é»"},
		{`\y\/\p`, "«y/p»"},
		{`a..b`, "«a\xff\xc3b»"},
		{`[^a]+`, "a«é\xfe»a"},
		{`\uFFFD`, "é«\xff»"},
	} {
		pattern, want := c[0], c[1]
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		re := compile(t, pattern, regex.Options{})
		if got, err := re.ReplaceAll(text, `«\0»`); got != want || err != nil {
			t.Errorf("%s gives %q, %v; want %q", pattern, got, err, want)
		}
		if matched, err := re.MatchString(text); !matched || err != nil {
			t.Errorf("%s does not match %q: %v", pattern, text, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][2]string{
		{`(a`, "not closed"},
		{`a)`, "closes no group"},
		{`[a`, "not closed"},
		{`[a-`, "not closed"},
		{`[]`, "not closed"},
		{`*a`, "nothing to repeat"},
		{`a|{2}`, "nothing to repeat"},
		{`a{3,2}`, "wrong order"},
		{`a{99999999999999999999}`, "limit of 100000"},
		{`[z-a]`, "a range"},
		{`[a-\d]`, "a range"},
		{`[a&&]`, "both sides"},
		{`[[:alfa:]]`, "no POSIX class alfa"},
		{`\p{Klingon}`, "character property"},
		{`a\`, "ends in a backslash"},
		{`\xFF`, "not UTF-8"},
		{`\777`, "not UTF-8"},
		{"\xff", "not UTF-8"},
		{`\uD800`, "no character"},
		{`\u12`, `\u is not followed`},
		{`(?s).`, "(?m)"},
		{`(?u)\w`, "flag (?u"},
		{`(?~a)`, "absence operator"},
		{`(a)?(?(1)b)`, "conditional group"},
		{`(?<a>x\g<a>)`, "call of a group"},
		{`a\Kb`, `\K`},
		{`\Ga`, `\G`},
		{`\X`, "grapheme"},
		{`\Qa\E`, "quoting"},
		{`(?#a`, "comment"},
		{`(?<>a)`, "name is empty"},
		{`(a)\2`, "names no group"},
		{`(?<a>x)\k<b>`, "names no group"},
		{`(?<a>x)(y)\1`, "not by number"},
		{strings.Repeat("(", 100_000), "limit of 256"},
		{strings.Repeat("[", 100_000), "limit of 256"},
		{"a" + strings.Repeat("{1}", 1000), "limit of 256"},
		{strings.Repeat("(?i)", 1000), "limit of 256"},
		{strings.Repeat(`\p{L}`, 10_000), "too large"},
		{strings.Repeat("a", 1<<20), "longer than the limit"},
	} {
		if _, err := regex.Compile(c[0], regex.Options{}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40s gives the error %v, want one with %q", c[0], err, c[1])
		}
	}
}

func TestReplaceAll(t *testing.T) {
	for _, c := range [][4]string{
		{`(\w)(\d)`, "a1 b2", `\2\1`, "1a 2b"},
		{`b`, "abc", `[\0\&\\\` + "`" + `\']`, `a[bb\ac]c`},
		{`b`, "abc", `$1\n\`, `a$1\n\c`},
		{`(a)|(b)`, "ab", `<\1\9>`, "<a><>"},
		{`(a)(b)?`, "ab a", `\+`, "b a"},
		{`(?<n>a)|(?<n>b)`, "ab", `<\k<n>>`, "<a><b>"},
		{`b*`, "abc", "-", "-a--c-"},
		{``, "é\xff", "-", "-é-\xff-"},
		{`x`, "abc", "-", "abc"},
		{`é`, "\xffé\xfeé", "", "\xff\xfe"},
	} {
		if got, err := compile(t, c[0], regex.Options{}).ReplaceAll(c[1], c[2]); got != c[3] || err != nil {
			t.Errorf("%s on %q with %s gives %q, %v; want %q", c[0], c[1], c[2], got, err, c[3])
		}
	}
}

func TestWrongReplacements(t *testing.T) {
	re := compile(t, `(?<n>a)(b)`, regex.Options{})
	for _, replacement := range []string{`\k<m>`, `\k<n`, `\k<>`, `\1`} {
		if got, err := re.ReplaceAll("ab", replacement); got != "ab" || err == nil || re.CheckReplacement(replacement) == nil {
			t.Errorf("%s gives %q, %v; want an error from both calls", replacement, got, err)
		}
	}
	if err := re.CheckReplacement(`\k<n>\0\'`); err != nil {
		t.Error(err)
	}
	if _, err := compile(t, `a`, regex.Options{}).ReplaceAll(strings.Repeat("a", 1<<16), `\'`); err == nil {
		t.Error("a result of 2 GiB was built")
	}
}

func TestQuote(t *testing.T) {
	text := "a.b*[c]{1} #&&-\\d\n(é)|^$\xff"
	for _, prefix := range []string{"", "(?x)"} {
		if got, _ := compile(t, prefix+regex.Quote(text), regex.Options{}).ReplaceAll("<"+text+">", ""); got != "<>" {
			t.Errorf("under %q, %q is left", prefix, got)
		}
	}
}

func TestEndlessBacktrackingIsStopped(t *testing.T) {
	text := strings.Repeat("a", 60) + "!"
	for _, pattern := range []string{`^(\w+\s?)*\1$`, `^(\w+\s?)*(?<=b)!`} {
		re := compile(t, pattern, regex.Options{Timeout: 10 * time.Millisecond})
		_, matchErr := re.MatchString(text)
		_, replaceErr := re.ReplaceAll(text, "")
		_, findErr := compile(t, pattern, regex.Options{}).Find(text, 10*time.Millisecond, func(regex.Match) {})
		for _, err := range []error{matchErr, replaceErr, findErr} {
			if !errors.Is(err, regex.ErrTimeout) {
				t.Errorf("%s gives %v, want a timeout", pattern, err)
			}
		}
	}
}

// Each of these passes over the text from every start, and must look at the clock on the way.
func TestLongStepsCountTowardsTheTimeout(t *testing.T) {
	for _, pattern := range []string{`(?<=.{5000})a`, `(?<!.{5000})a(?<=b)`, `(?=.*)a(?<=b)`, `(?!.*)a`, `(?>.*)a`} {
		if _, err := compile(t, pattern, regex.Options{Timeout: 1}).MatchString(strings.Repeat("a", 1000)); !errors.Is(err, regex.ErrTimeout) {
			t.Errorf("%s gives %v, want a timeout", pattern, err)
		}
	}
}

// Without the prefilter, each of these would search until the timeout.
func TestHopelessSearchesEnd(t *testing.T) {
	for pattern, text := range map[string]string{
		`^(\w+\s?)*$`:              strings.Repeat("a", 60) + "!",
		`.*? .*? .*? .*? .*? done`: strings.Repeat("word ", 100_000),
		`\S+@\S+`:                  strings.Repeat("é", 1<<20),
	} {
		if matched, err := compile(t, pattern, regex.Options{Timeout: 20 * time.Second}).MatchString(text); matched || err != nil {
			t.Errorf("%s gives %v, %v", pattern, matched, err)
		}
	}
}

func TestBacktrackingStack(t *testing.T) {
	for _, general := range []bool{false, true} {
		re := compile(t, `"(?:[^"]|\\.)*.."`, regex.Options{General: general})
		if matched, err := re.MatchString(`"` + strings.Repeat("x", 200_000) + `"`); !matched || err != nil {
			t.Errorf("a long string gives %v, %v", matched, err)
		}
		if _, err := re.MatchString(`"` + strings.Repeat("x", 5<<20) + `"`); !errors.Is(err, regex.ErrBacktracking) {
			t.Errorf("got %v, want the stack's limit", err)
		}
	}
}

// An atomic group that cannot fail keeps no choices, however often it repeats.
func TestLongQuotedString(t *testing.T) {
	re := compile(t, `"(?>[^"\\]*(?:\\.[^"\\]*)*)"`, regex.Options{})
	if matched, err := re.MatchString(`"` + strings.Repeat(`\"`, 5<<20) + `"`); !matched || err != nil {
		t.Errorf("got %v, %v", matched, err)
	}
}

func TestFindGivesByteSpansToManyGoroutines(t *testing.T) {
	re := compile(t, `(?<k>[^ =]+)=(?<none>!)?(?<v>.*)`, regex.Options{DotAll: true, Timeout: time.Minute})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			prefix := strings.Repeat("é ", i)
			for range 200 {
				found, err := re.Find(prefix+"k\xff=😀\n", time.Duration(i)*time.Minute, func(m regex.Match) {
					start, end, _ := m.Span(1)
					_, tookPart := m.Text(2)
					if value, _ := m.Text(3); start != len(prefix) || end != start+2 || tookPart || value != "😀\n" {
						t.Errorf("got %d, %d, %v, %q", start, end, tookPart, value)
					}
				})
				if !found || err != nil {
					t.Errorf("got %v, %v", found, err)
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkFind(b *testing.B) {
	re := compile(b, `(?<k>\w+)=(?<v>\S+)`, regex.Options{Timeout: time.Minute})
	b.ReportAllocs()
	for b.Loop() {
		if found, err := re.Find("élan vital user=ann", 0, func(regex.Match) {}); !found || err != nil {
			b.Fatal(found, err)
		}
	}
}
