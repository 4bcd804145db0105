package jsonselect_test

import (
	"testing"

	"github.com/theory/jsonpath"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
)

func TestSelect(t *testing.T) {
	arena := event.NewArena(event.DefaultLimits)
	root, err := arena.Parse(`{"z":{"n":1.10},"b":{"n":2},"l":[0,1,2,{"n":3}],"least":2}`)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"$.z.n":               `[1.10]`,
		"$.*.n":               `[1.10,2]`,
		"$..n":                `[1.10,2,3]`,
		"$['b','z'].n":        `[2,1.10]`,
		"$.l[2,0,0,-1,-5,4]":  `[2,0,0,{"n":3}]`,
		"$.l[2::-1]":          `[2,1,0]`,
		"$.l[1:3]":            `[1,2]`,
		"$[0,-1,0:2]":         `[]`,
		"$.l.n":               `[]`,
		"$.least.*":           `[]`,
		"$[?@.n]":             `[{"n":1.10},{"n":2}]`,
		"$..[?@.n>=$.least]":  `[{"n":2},{"n":3}]`,
		"$[?length(@)==4][0]": `[0]`,
	} {
		document := jsonselect.Document{Root: root}
		if got := arena.NewArray(document.Select(jsonpath.MustParse(path))...).Text(); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}
