// Package transpose is the reducer that turns rows into columns.
package transpose

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "transpose",
	Summary: "Turns a window's rows into columns.",
}, build)

type settings struct {
	Header    event.Ref              `desc:"The field whose value names each row's new column. Without it, they are row1, row2 and so on."`
	NameField string                 `desc:"The results' field for the old column's name. The default is HEADER, or else field."`
	Value     event.Ref              `desc:"If set, only this field's values become columns, and there is one result for each group of GROUP_BY."`
	GroupBy   config.List[event.Ref] `desc:"With VALUE, the fields that the rows of one result have in common."`
}

func build(s settings, setup *node.Setup) (node.Reducer, error) {
	var errs config.Checks
	errs.WrongIf(setup.Given("VALUE") && !setup.Given("HEADER"), "VALUE", "needs %s", setup.Name("HEADER"))
	errs.WrongIf(setup.Given("GROUP_BY") && !setup.Given("VALUE"), "GROUP_BY", "needs %s", setup.Name("VALUE"))
	errs.WrongIf(setup.Given("NAME_FIELD") && setup.Given("VALUE"), "NAME_FIELD", "has no use with %s", setup.Name("VALUE"))
	if !s.Value.IsZero() {
		return node.Holding(node.TableFunc(s.pivot)), errors.Join(errs...)
	}
	if keys := s.Header.Keys(); s.NameField == "" && len(keys) > 0 {
		s.NameField = keys[len(keys)-1]
	} else if s.NameField == "" {
		s.NameField = "field"
	}
	return node.Holding(node.TableFunc(s.transpose)), errors.Join(errs...)
}

// nameOf returns the name of an event's new column.
func (s settings) nameOf(e *event.Event, isTaken func(name string) bool) (string, error) {
	v := e.Get(s.Header)
	if !v.IsScalar() {
		return "", fmt.Errorf("%s is %s, so it cannot name a column", s.Header, v.Kind())
	}
	if isTaken(v.Text()) {
		return "", fmt.Errorf("there is already a column %.60q", v.Text())
	}
	return v.Text(), nil
}

type cell struct {
	column string
	value  order.Key
}

func (s settings) transpose(_ context.Context, table *node.Table, out *node.Results) error {
	var fields []string
	cells, taken := map[string][]cell{}, map[string]bool{s.NameField: true}
	for i, e := range table.Events {
		column := "row" + strconv.Itoa(i+1)
		if !s.Header.IsZero() {
			var err error
			if column, err = s.nameOf(e, func(name string) bool { return taken[name] }); err != nil {
				table.Reject(i, err)
				continue
			}
			taken[column] = true
			e.Remove(s.Header)
		}
		for field, v := range e.Root().Fields() {
			if cells[field] == nil {
				fields = append(fields, field)
			}
			cells[field] = append(cells[field], cell{column, order.KeyOf(v)})
		}
	}
	for _, field := range fields {
		result := out.New()
		result.Root().Put(s.NameField, result.NewString(field))
		for _, c := range cells[field] {
			result.Root().Put(c.column, c.value.Value(result.Arena))
		}
		if err := out.Emit(result); err != nil {
			return err
		}
	}
	return nil
}

func (s settings) pivot(_ context.Context, table *node.Table, out *node.Results) error {
	groups := order.Groups[int]{By: s.GroupBy}
	for i, e := range table.Events {
		groups.Add(e, i)
	}
	for _, rows := range groups.All {
		result, isUsed := out.New(), false
		if err := result.AdoptFields(table.Event(rows[0]), s.GroupBy); err != nil {
			return err
		}
		for _, i := range rows {
			e := table.Event(i)
			column, err := s.nameOf(e, func(name string) bool { return result.Root().Field(name) != nil })
			if err != nil {
				table.Reject(i, err)
				continue
			}
			result.Root().Put(column, result.Adopt(e.Get(s.Value)))
			isUsed = true
		}
		if !isUsed {
			continue
		}
		if err := out.Emit(result); err != nil {
			return err
		}
	}
	return nil
}
