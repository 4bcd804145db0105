package supos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/plugins/internal/supos"
)

type instance struct {
	client     *supos.Client
	name       string
	attributes []string
}

// record is an event.
type record struct {
	Instance  string          `json:"instance"`
	Attribute string          `json:"attribute"`
	Time      json.RawMessage `json:"time,omitempty"`
	Value     json.RawMessage `json:"value"`
	Status    json.RawMessage `json:"status,omitempty"`
}

func mustJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value) // texts, numbers and parsed JSON always encode
	return text
}

func (i *instance) current(poll.Window) poll.Pager {
	return func(ctx context.Context) (poll.Page, error) {
		var inputs, unknown []string
		for _, attribute := range i.attributes {
			inputs = append(inputs, i.name+"."+attribute)
		}
		var values map[string]*struct {
			Value, Status json.RawMessage
			TimeStamp     int64
		}
		if err := i.client.Post(ctx, []string{"attribute", "current"}, mustJSON(map[string][]string{"inputs": inputs}), &values); err != nil {
			return poll.Page{}, err
		}
		page := poll.Page{Last: true}
		for n, input := range inputs {
			value := values[input]
			if value == nil {
				unknown = append(unknown, i.attributes[n])
				continue
			}
			r := record{Instance: i.name, Attribute: i.attributes[n], Value: value.Value, Status: value.Status}
			if value.TimeStamp > 0 {
				r.Time = mustJSON(poll.ISO(time.UnixMilli(value.TimeStamp)))
			}
			page.Records = append(page.Records, mustJSON(r))
		}
		if unknown != nil {
			page.Failure = errors.New("the reply lacks " + strings.Join(unknown, ", "))
		}
		return page, nil
	}
}

const pageSize = 1000

type series struct {
	Fields []string
	Datas  [][]json.RawMessage
}

// history reads one attribute after another, each until a page is empty: the server may have a smaller limit than ours.
func (i *instance) history(w poll.Window) poll.Pager {
	var previous []series
	left, offset := i.attributes, 0
	from, to := w.From.Truncate(time.Second), w.To.Truncate(time.Second).Add(time.Second)
	span := map[string]string{"ge": from.UTC().Format(time.RFC3339), "lt": to.UTC().Format(time.RFC3339)}
	return func(ctx context.Context) (page poll.Page, err error) {
		query := map[string]any{
			"select": []string{`"` + i.name + "." + left[0] + `"`}, "where": map[string]any{"and": map[string]any{"timestamp": span}},
			"offset": offset, "limit": pageSize,
		}
		var reply struct{ Results *[]series }
		switch err := i.client.Post(ctx, []string{"attribute", "histories"}, mustJSON(query), &reply); {
		case err != nil:
			return page, err
		case reply.Results == nil:
			return page, retry.Misconfigured(errors.New("the reply has no results"))
		}
		if page.Records, err = i.recordsOf(left[0], *reply.Results); err != nil {
			return page, retry.Misconfigured(err)
		}
		if page.Records != nil && offset > 0 && reflect.DeepEqual(previous, *reply.Results) {
			return page, retry.Misconfigured(errors.New("the paging does not end: the server ignores the offset"))
		}
		previous, offset = *reply.Results, offset+len(page.Records)
		if page.Records == nil {
			left, offset = left[1:], 0
		}
		page.Last = len(left) == 0
		return page, nil
	}
}

func (i *instance) recordsOf(attribute string, results []series) (records [][]byte, err error) {
	for _, result := range results {
		for _, row := range result.Datas {
			if len(row) != len(result.Fields) || !slices.Contains(result.Fields, "time") || !slices.Contains(result.Fields, "value") {
				return nil, fmt.Errorf("a row of %s does not have the fields time and value", attribute)
			}
			cells := map[string]json.RawMessage{}
			for n, field := range result.Fields {
				cells[field] = row[n]
			}
			records = append(records, mustJSON(record{i.name, attribute, cells["time"], cells["value"], cells["status"]}))
		}
	}
	return records, nil
}
