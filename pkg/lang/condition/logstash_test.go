package condition_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var values = strings.Fields(`absent null true false 0 5 10 "" "10" "5" "a5" "false" "true" [] [5] ["5"] {"5":5}`)

// logstashTable lists the values of a, or the pairs a,b, for which a test holds. It was read from Logstash's EventCondition.java.
var logstashTable = map[string]string{
	`[a]`:                  `true 0 5 10 "10" "5" "a5" "true" [] [5] ["5"] {"5":5}`,
	`[a] == 5`:             `5`,
	`"5" == [a]`:           `"5"`,
	`[a] == "true"`:        `"true"`,
	`[a] == ""`:            `""`,
	`[a] == []`:            `[]`,
	`[a] =~ /5/`:           `"5" "a5"`,
	`[a] =~ "^t"`:          `"true"`,
	`"5" in [a]`:           `"5" "a5" ["5"]`,
	`5 in [a]`:             `[5]`,
	`[a] in "a5 true"`:     `"" "5" "a5" "true"`,
	`[a] in [5, "10"]`:     `5 10 "5" "10"`,
	`[a] in ["true", "x"]`: `true "true"`,
	`[a] == [b]`: `absent,absent absent,null null,absent null,null true,true false,false 0,0 5,5 10,10 "","" "10","10" "5","5" "a5","a5"
		"false","false" "true","true" [],[] [5],[5] ["5"],["5"] {"5":5},{"5":5}`,
	`[a] in [b]`: `true,true false,false 0,0 5,5 10,10 5,[5] "5",["5"] "","" "","10" "","5" "","a5" "","false" "","true"
		"10","10" "5","5" "5","a5" "a5","a5" "false","false" "true","true"`,
}

func imported(t *testing.T, text string) condition.Condition {
	configuration, err := logstash.Parse([]logstash.File{{Name: "f", Text: "filter { if " + text + " {} }"}}, false)
	if err != nil {
		t.Fatal(text, err)
	}
	c, err := condition.Parse(condition.AsInLogstash(configuration.Filters[0].(*logstash.Branch).Condition))
	if err != nil {
		t.Fatal(text, err)
	}
	return c
}

func forEachPair(t *testing.T, check func(a, b string, e *event.Event)) {
	e := event.New(event.DefaultLimits)
	for _, a := range values {
		for _, b := range values {
			payload := strings.NewReplacer(`,"a":absent`, "", `,"b":absent`, "").Replace(fmt.Sprintf(`{"n":1,"a":%s,"b":%s}`, a, b))
			if err := e.Reset(&event.Message{Payload: []byte(payload)}); err != nil || !e.IsObject() {
				t.Fatal(payload, err)
			}
			check(a, b, e)
		}
	}
}

type answer func(a, b string) bool

func fromTable(text string) answer {
	holding := strings.Fields(logstashTable[text])
	return func(a, b string) bool { return slices.Contains(holding, a) || slices.Contains(holding, a+","+b) }
}

func randomCondition(random *rand.Rand, depth int) (string, answer) {
	if depth == 0 {
		tests := slices.Sorted(maps.Keys(logstashTable))
		text := tests[random.IntN(len(tests))]
		return text, fromTable(text)
	}
	left, x := randomCondition(random, random.IntN(depth))
	right, y := randomCondition(random, random.IntN(depth))
	switch random.IntN(4) {
	case 0:
		return "!(" + left + ")", func(a, b string) bool { return !x(a, b) }
	case 1:
		return "(" + left + " and " + right + ")", func(a, b string) bool { return x(a, b) && y(a, b) }
	case 2:
		return "(" + left + " or " + right + ")", func(a, b string) bool { return x(a, b) || y(a, b) }
	default:
		return "(" + left + " xor " + right + ")", func(a, b string) bool { return x(a, b) != y(a, b) }
	}
}

func TestImportedConditionsAnswerAsLogstashDoes(t *testing.T) {
	answers, random := map[string]answer{}, rand.New(rand.NewPCG(1, 2))
	opposites := strings.NewReplacer("==", "!=", "=~", "!~", " in ", " not in ")
	for text := range logstashTable {
		holds := fromTable(text)
		answers[opposites.Replace(text)] = func(a, b string) bool { return !holds(a, b) }
		answers[text] = holds
	}
	for range 100 {
		text, holds := randomCondition(random, 3)
		answers[text] = holds
	}
	for text, want := range answers {
		c := imported(t, text)
		forEachPair(t, func(a, b string, e *event.Event) {
			if got, err := c.Holds(e); got != want(a, b) || err != nil {
				t.Errorf("%s is %v, %v for a=%s and b=%s", text, got, err, a, b)
			}
		})
	}
}

func TestImportedConditionsOrderOnlyValuesOfOneType(t *testing.T) {
	ascending := [][]string{strings.Fields(`0 5 10`), strings.Fields(`"" "10" "5" "a5" "false" "true"`)}
	below := imported(t, "[a] < [b]")
	forEachPair(t, func(a, b string, e *event.Event) {
		want, hasAnswer := false, slices.ContainsFunc(values[:2], func(none string) bool { return a == none || b == none })
		for _, sorted := range ascending {
			if i, j := slices.Index(sorted, a), slices.Index(sorted, b); i >= 0 && j >= 0 {
				want, hasAnswer = i < j, true
			}
		}
		if got, err := below.Holds(e); got != want || hasAnswer != (err == nil) {
			t.Errorf("%s < %s is %v, %v", a, b, got, err)
		}
	})
}
