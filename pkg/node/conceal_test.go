package node_test

import (
	"context"
	"slices"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type panickingConcealer struct{}

func (panickingConcealer) Apply(context.Context, *event.Event) error { panic("oops") }

func (panickingConcealer) Conceals() []event.Ref {
	return []event.Ref{event.Path("pin"), event.Path("list", "0"), event.Path("list", "1")}
}

func TestAConcealerThatPanicsLetsNoValueThrough(t *testing.T) {
	hide := node.DefineFilter(node.Info{Name: "hide"}, func(struct{}, *node.Setup) (node.Filter, error) { return panickingConcealer{}, nil })
	got := nodetest.Payloads(nodetest.Map(t, nodetest.Mapper(t, hide, nil), `{"pin":1,"list":[2,3,4]}`))
	if !slices.Equal(got, []string{`{"list":[null,null,4],"tags":["_hidefailure"]}`}) {
		t.Errorf("got %s", got)
	}
}
