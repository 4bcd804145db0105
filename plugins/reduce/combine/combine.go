// Package combine is the reducer that joins many payloads into one.
package combine

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:         "combine",
	Summary:      "Joins a window's payloads into JSON arrays, or into bytes with a delimiter.",
	WholePayload: true,
}, build)

type settings struct {
	Format    string       `oneof:"json,binary" desc:"Whether the result is a JSON array, or the payloads' bytes. The default is binary if DELIMITER is set."`
	Delimiter config.Bytes `desc:"For the format binary, the bytes between payloads. \\n, \\r, \\t, \\\\ and \\xNN are escapes. Without it there are none."`
	Count     int          `min:"1" desc:"The most events in one result."`
	Size      int          `default:"16777216" min:"1" desc:"The most bytes in one result. It ends sooner where it would not fit a Pipeline's buffer."`
}

type reducer struct {
	isJSON                    bool
	opening, between, closing string
	count, size               int
}

func build(s settings, setup *node.Setup) (node.Reducer, error) {
	r := reducer{between: s.Delimiter.Text, count: cmp.Or(s.Count, math.MaxInt), size: s.Size}
	if s.Format == "binary" || s.Format == "" && setup.Given("DELIMITER") {
		return node.Holding(r), nil
	}
	r.isJSON, r.opening, r.between, r.closing = true, "[", ",", "]"
	if setup.Given("DELIMITER") {
		return nil, config.Wrongf("DELIMITER", "needs %s to be binary", setup.Name("FORMAT"))
	}
	return node.Holding(r), nil
}

func (r reducer) Reduce(_ context.Context, table *node.Table, out *node.Results) error {
	var combined, element []byte
	count, size := 0, out.Within(r.size)
	finish := func() error {
		result := out.Raw(append(combined, r.closing...))
		combined, count = nil, 0
		return out.Emit(result)
	}
	for i := range table.Len() {
		payload := table.Payload(i)
		if r.isJSON {
			v, err := table.Event(i).ParseBytes(payload)
			if err != nil {
				table.Reject(i, fmt.Errorf("the payload is %w", err))
				continue
			}
			element = v.AppendJSON(element[:0])
			payload = element
		}
		if count == r.count || count > 0 && len(combined)+len(r.between)+len(payload)+len(r.closing) > size {
			if err := finish(); err != nil {
				return err
			}
		}
		before := r.between
		count++
		if count == 1 {
			before = r.opening
		}
		combined = append(append(combined, before...), payload...)
	}
	if count == 0 {
		return nil
	}
	return finish()
}
