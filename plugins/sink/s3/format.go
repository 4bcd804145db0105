package s3

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/node"
)

// format says how events become an object. Each segment holds it, so it is part of their stored format.
type format struct {
	codec.Layout
	Gzip bool `json:"gzip,omitempty"`
}

// store gives the container one more field, which is named for its codec.
func (f *format) store(codecName string) ([]byte, error) {
	stored, err := json.Marshal(f)
	if err != nil || f.Container == nil {
		return stored, err
	}
	container, err := json.Marshal(f.Container)
	return fmt.Appendf(stored[:len(stored)-len("}")], ",%q:%s}", codecName, container), err
}

// loadFormat also reads what a process with another codec has stored.
func loadFormat(stored []byte, catalog node.Catalog) (f format, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(stored, &fields); err != nil {
		return f, err
	}
	for name, container := range fields {
		if container[0] != '{' { // the other fields are no objects
			continue
		}
		encoder, err := catalog.Find(node.KindEncoder, name)
		if err != nil || encoder.NewContainer == nil {
			return f, fmt.Errorf("the journal holds events for the codec %s, which this binary lacks", name)
		}
		f.Container = encoder.NewContainer()
		if err := json.Unmarshal(container, f.Container); err != nil {
			return f, err
		}
	}
	return f, json.Unmarshal(stored, &f)
}

func (f *format) write(to io.Writer, read events) (isEmpty bool, err error) {
	var compressor *gzip.Writer
	if f.Gzip {
		compressor = gzip.NewWriter(to)
		to = compressor
	}
	file, err := f.NewWriter(to)
	if err != nil {
		return false, err
	}
	isEmpty = true
	err = read(func(events []byte) error {
		_, err := file.Write(events)
		isEmpty = isEmpty && len(events) == 0
		return err
	})
	if err == nil {
		err = file.Close()
	}
	if err == nil && compressor != nil {
		err = compressor.Close()
	}
	return isEmpty, err
}
