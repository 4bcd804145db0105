// Package merge is the reducer that makes one table of two.
package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "merge",
	Summary: "Gives the events of two inputs as one table, with fields of your choice.",
}, build)

type settings struct {
	Left     condition.Condition                 `required:"true" desc:"A condition that the events of the left input meet. All other events belong to the right input."`
	Fields   config.Map[event.Ref, config.Block] `required:"true" desc:"Each result's fields, and where each comes from: one field of both inputs, or {left: field, right: field, type: type}."`
	Distinct bool                                `desc:"Whether to leave out a result that equals an earlier one."`
}

// column is where a result's field comes from. A side without a field gives null.
type column struct {
	field       event.Ref
	left, right event.Ref
	kind        convert.Type
}

func (c *column) read(block config.Block) (err error) {
	if block.IsMap() {
		err = block.Read(map[string]func(config.Block) error{"left": config.Into(&c.left), "right": config.Into(&c.right), "type": config.Into(&c.kind)})
	} else {
		c.left, err = config.As[event.Ref](block)
		c.right = c.left
	}
	if err == nil && c.left.IsZero() && c.right.IsZero() {
		return errors.New("write a field, or {left: field, right: field}")
	}
	return err
}

type reducer struct {
	settings
	columns []column
}

func build(s settings, _ *node.Setup) (_ node.Reducer, err error) {
	r := &reducer{settings: s}
	for _, field := range s.Fields {
		c := column{field: field.Key}
		if wrong := c.read(field.Value); wrong != nil {
			err = errors.Join(err, config.Wrongf("FIELDS", "%s: %w", field.Key, wrong))
		}
		r.columns = append(r.columns, c)
	}
	return node.Holding(r), err
}

func (r *reducer) Reduce(_ context.Context, table *node.Table, out *node.Results) error {
	var left, right []int
	for i, e := range table.Events {
		if isLeft, err := r.Left.Holds(e); err != nil {
			table.Reject(i, fmt.Errorf("left: %w", err))
		} else if isLeft {
			left = append(left, i)
		} else {
			right = append(right, i)
		}
	}
	seen := map[string]bool{}
	for place, i := range append(left, right...) {
		result := out.New()
		identity, err := r.fill(result, table.Event(i), place < len(left))
		if err != nil {
			table.Reject(i, err)
			continue
		}
		if r.Distinct {
			if seen[string(identity)] {
				continue
			}
			seen[string(identity)] = true
		}
		if err := out.Emit(result); err != nil {
			return err
		}
	}
	return nil
}

func (r *reducer) fill(result, from *event.Event, isLeft bool) (identity []byte, err error) {
	for _, c := range r.columns {
		source := c.right
		if isLeft {
			source = c.left
		}
		v := result.Adopt(from.Get(source))
		if c.kind.Convert != nil && v.Kind() > event.Null {
			if v, err = c.kind.Convert(result.Arena, v); err != nil {
				return nil, fmt.Errorf("%s: %w", source, err)
			}
		}
		if r.Distinct {
			identity = order.AppendIdentity(identity, v)
		}
		if err := result.Set(c.field, v); err != nil {
			return nil, err
		}
	}
	return identity, nil
}
