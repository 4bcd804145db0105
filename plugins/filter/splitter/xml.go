package splitter

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/xmldoc"
)

func (f *filter) splitXML(e *event.Event) error {
	text, err := xmldoc.Payload(e)
	if err != nil {
		return err
	}
	total := 0
	err = xmldoc.Split(text, f.Depth, e.Limits(), func(element []byte) error {
		total += len(element)
		if err := f.checkSize(total); err != nil {
			return err
		}
		return emitBytes(e, element)
	})
	if err == nil && total == 0 {
		return fmt.Errorf("the document has no element at depth %d", f.Depth)
	}
	return err
}
