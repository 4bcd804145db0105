package grok_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
)

// bothEngines is one pattern as bytecode, and for the general engine.
type bothEngines struct {
	pattern           string
	bytecode, general *regex.Regexp
}

// Where unnamed patterns capture too, every part of a match is compared. Without them, more texts take one pass.
func compileForBoth(tb testing.TB, pattern string, captureUnnamed bool) bothEngines {
	tb.Helper()
	expression, err := grok.Builtin(grok.Backtracking, grok.ECS).Expand(pattern, captureUnnamed)
	if err != nil {
		tb.Fatal(err)
	}
	both := bothEngines{pattern: pattern}
	options := regex.Options{DotAll: true, Timeout: time.Second, Parses: true}
	if both.bytecode, err = regex.Compile(expression, options); err != nil || both.bytecode.IsGeneral() {
		tb.Fatalf("%s has no bytecode: %v", pattern, err)
	}
	options.General = true
	if both.general, err = regex.Compile(expression, options); err != nil {
		tb.Fatal(err)
	}
	return both
}

func (b bothEngines) compare(t *testing.T, text string) {
	spans := func(re *regex.Regexp) (all [][2]int, err error) {
		_, err = re.Find(text, 0, func(m regex.Match) {
			for number := range re.Names() {
				start, end, ok := m.Span(number)
				if !ok {
					start = -1
				}
				all = append(all, [2]int{start, end})
			}
		})
		return all, err
	}
	want, generalErr := spans(b.general)
	if got, err := spans(b.bytecode); generalErr == nil && (err != nil || !slices.Equal(got, want)) {
		t.Fatalf("%s on %q:\n got %v, %v\nwant %v", b.pattern, text, got, err, want)
	}
}

func damage(random *rand.Rand, line string) string {
	pieces := []string{"", "", " ", "0", "9", ".", ":", "-", "/", `"`, `\`, "]", "a", "Z", "\n", "\t", "é", "한", "😀", "\xff", "\xc3", "\x80"}
	for range 1 + random.IntN(3) {
		from := random.IntN(len(line) + 1)
		to := min(from+random.IntN(3), len(line))
		switch random.IntN(8) {
		case 0:
			line = line[:from]
		case 1:
			line = line[from:]
		case 2:
			line = line[:from] + " " + line
		default:
			line = line[:from] + pieces[random.IntN(len(pieces))] + line[to:]
		}
	}
	return line
}

func TestEnginesAgreeOnEachBuiltin(t *testing.T) {
	all, random := examples(t, parts, lines), rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, captureUnnamed := range []bool{true, false} {
			both := compileForBoth(t, "%{"+name+"}", captureUnnamed)
			for _, line := range slices.Concat(all[name].Takes, all[name].Refuses) {
				for range 20 {
					both.compare(t, line) // which keeps the one pass from resting
					both.compare(t, damage(random, line))
				}
			}
		}
	}
}

func TestEnginesAgreeOnBuiltinsTogether(t *testing.T) {
	all, random := examples(t, parts), rand.New(rand.NewPCG(3, 4))
	names := slices.DeleteFunc(grok.Builtin(grok.Backtracking, grok.ECS).Names(), func(name string) bool { return all[name].Takes == nil })
	for range 200 {
		var pattern, line strings.Builder
		for range 2 + random.IntN(4) {
			name, between := names[random.IntN(len(names))], []string{" ", " ", "", ":", "-"}[random.IntN(5)]
			pattern.WriteString("%{" + name + "}" + []string{"", "", "", "?"}[random.IntN(4)] + between)
			line.WriteString(all[name].Takes[random.IntN(len(all[name].Takes))] + between)
		}
		both := compileForBoth(t, pattern.String(), random.IntN(2) == 0)
		both.compare(t, line.String())
		for range 25 {
			both.compare(t, damage(random, line.String()))
		}
	}
}

func FuzzEnginesAgreeOnBuiltins(f *testing.F) {
	all := examples(f, parts, lines)
	names := slices.Sorted(maps.Keys(all))
	for i, name := range names {
		f.Add(uint8(i), all[name].Takes[0])
	}
	compiled := map[string]bothEngines{}
	f.Fuzz(func(t *testing.T, which uint8, line string) {
		name := names[int(which)%len(names)]
		if _, known := compiled[name]; !known {
			compiled[name] = compileForBoth(t, "%{"+name+"}", true)
		}
		compiled[name].compare(t, line)
	})
}
