package local

import (
	"context"
	"io"
	"sync"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/node"
)

// pageMapper answers a batch with one message, a page of all its outputs as they are printed. It uses each page again.
type pageMapper struct {
	mapper   *node.Mapper
	envelope bool
	pages    sync.Pool
}

type page = [1]event.Message

func newPageMapper(mapper *node.Mapper, envelope bool) *pageMapper {
	return &pageMapper{mapper: mapper, envelope: envelope, pages: sync.Pool{New: func() any { return new(page) }}}
}

// Map counts no dropped events, since --local shows no counts.
func (m *pageMapper) Map(ctx context.Context, batch []event.Message) (_ []event.Message, dropped int, err error) {
	p := m.pages.Get().(*page)
	err = m.mapper.MapAndCopy(ctx, batch, func(out []event.Message, _ []int32) {
		p[0].Payload = newPrinter(nil, m.envelope, "").appendLines(p[0].Payload[:0], out)
	})
	return p[:], 0, err
}

func (m *pageMapper) Recycle(out []event.Message) {
	m.pages.Put((*page)(out))
}

func (m *pageMapper) IsOrdered() bool {
	return m.mapper.IsOrdered()
}

func (m *pageMapper) KeepsNothing() bool {
	return m.mapper.KeepsNothing()
}

// pageWriter writes what a [pageMapper] has printed.
type pageWriter struct {
	stdout io.Writer
}

func (w pageWriter) Write(_ context.Context, pages []event.Message) ([]node.Result, error) {
	for i := range pages {
		if err := durable.Append(w.stdout, pages[i].Payload); err != nil {
			return nil, err
		}
	}
	return make([]node.Result, len(pages)), nil
}

func (pageWriter) KeepsNothing() bool {
	return true
}
