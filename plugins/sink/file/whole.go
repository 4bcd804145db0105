package file

import (
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/kit/durable"
)

// wholeFiles makes a new file for each batch, in a format that cannot be appended to.
type wholeFiles struct {
	layout codec.Layout
	names  codec.Names
}

func (w *wholeFiles) write(path string, events []byte) error {
	content, err := w.layout.File(events)
	if err != nil {
		return err
	}
	return durable.WriteFile(w.names.Next(strings.TrimSuffix(path, w.layout.Extension), w.layout.Extension), content, 0o640)
}
