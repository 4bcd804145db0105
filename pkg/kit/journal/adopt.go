package journal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

var heartbeat = state.Format{Name: "heartbeat", Version: 1}.Wrap(nil)

// watchState is what is known of other writers.
type watchState struct {
	// recovered says that this replica's earlier segments are taken on. The journal's lock guards it, and err.
	recovered bool
	err       error
	// adopted are the writers whose heartbeats this process keeps fresh, so that no other adopts them too.
	adopted map[string]bool
}

// watchWriters shows that this process lives, and adopts the segments of those that do not.
func (j *Journal) watchWriters(ctx context.Context) {
	pauses := retry.NewBackoff()
	for {
		err, pause := j.survey(ctx), j.options.StaleAfter/4
		if ctx.Err() != nil {
			return
		}
		j.mu.Lock()
		j.watch.err = err
		if err == nil {
			j.watch.recovered = true
			pauses.Reset()
		} else {
			j.warn("could not look for segments in the journal", fmt.Errorf("STATE_URL: %w", err))
			pause = min(pause, pauses.NextBackOff())
		}
		j.changed.Broadcast()
		j.mu.Unlock()
		if retry.Sleep(ctx, pause) != nil {
			return
		}
	}
}

func (j *Journal) survey(ctx context.Context) error {
	if err := j.beat(ctx); err != nil {
		return err
	}
	entries, err := j.options.Store.List(ctx, folder)
	if err != nil {
		return err
	}
	// The newest blob, our heartbeat at the least, gives the store's time, which may not be this machine's.
	var now int64
	seen, segments := map[string]int64{}, map[string][]state.Entry{}
	for _, entry := range entries {
		writer, isSegment := writerOf(entry.Name), strings.HasSuffix(entry.Name, segmentSuffix)
		if isSegment {
			segments[writer] = append(segments[writer], entry)
		} else if entry.Name != heartbeatName(writer) {
			continue
		}
		seen[writer] = max(seen[writer], entry.Modified.UnixNano())
		now = max(now, entry.Modified.UnixNano())
	}
	if own, listed := seen[j.writer]; listed {
		now = own
	}
	for _, writer := range slices.Sorted(maps.Keys(seen)) {
		isEarlierSelf := !j.watch.recovered && strings.HasPrefix(writer, fmt.Sprintf("%d-", j.options.Replica))
		if writer != j.writer && (isEarlierSelf || time.Duration(now-seen[writer]) > j.options.StaleAfter) {
			if err := j.adopt(ctx, writer, segments[writer]); err != nil {
				return err
			}
		}
	}
	j.forgetRemoved(segments)
	return nil
}

// beat renews the heartbeats, and removes those of adopted writers that have nothing left.
func (j *Journal) beat(ctx context.Context) error {
	busy := map[string]bool{}
	j.mu.Lock()
	for name := range j.held {
		busy[writerOf(name)] = true
	}
	j.mu.Unlock()
	err := j.options.Store.Put(ctx, heartbeatName(j.writer), heartbeat)
	for writer := range j.watch.adopted {
		switch {
		case err != nil:
		case busy[writer]:
			err = j.options.Store.Put(ctx, heartbeatName(writer), heartbeat)
		default:
			delete(j.watch.adopted, writer)
			err = j.options.Store.Delete(ctx, heartbeatName(writer))
		}
	}
	return err
}

// adopt has a writer's segments uploaded at once, since their events have waited already.
func (j *Journal) adopt(ctx context.Context, writer string, entries []state.Entry) error {
	j.mu.Lock()
	entries = slices.DeleteFunc(slices.Clone(entries), func(e state.Entry) bool { return j.held[e.Name] != nil || j.broken[e.Name] != nil })
	j.mu.Unlock()
	j.watch.adopted[writer] = true
	if len(entries) == 0 {
		return nil
	}
	if err := j.options.Store.Put(ctx, heartbeatName(writer), heartbeat); err != nil {
		return err
	}
	var headers []header
	read := func(entry state.Entry) (header, error) { return readHeader(ctx, j.options.Store, entry) }
	err := readAhead(entries, read, func(entry state.Entry, h header, err error) error {
		if _, isUnreadable := errors.AsType[unreadable](err); isUnreadable {
			j.setAside(entry.Name, err)
			return nil
		}
		if len(h.Pieces) > 0 {
			headers = append(headers, h)
		}
		return err
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(headers) == 0 || j.closing && j.watch.recovered { // another replica will
		return err
	}
	j.options.Log.Info("uploading what another process left in the journal", "writer", writer, "segments", len(headers))
	objects := openObjects{}
	for _, h := range headers {
		j.hold(h, objects)
	}
	j.closeAll(objects)
	return err
}

// forgetRemoved drops the complaints about segments that the user has moved away.
func (j *Journal) forgetRemoved(segments map[string][]state.Entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.DeleteFunc(j.broken, func(name string, _ error) bool {
		writer := writerOf(name)
		// One of our own may be newer than the listing.
		return writer != j.writer && j.held[name] == nil && !slices.ContainsFunc(segments[writer], func(e state.Entry) bool { return e.Name == name })
	})
}

func (j *Journal) removeHeartbeats() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, writer := range slices.AppendSeq([]string{j.writer}, maps.Keys(j.watch.adopted)) {
		_ = j.options.Store.Delete(ctx, heartbeatName(writer)) // another process does when it is stale
	}
}
