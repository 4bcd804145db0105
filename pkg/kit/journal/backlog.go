package journal

import (
	"context"
	"fmt"

	"github.com/numastash/numastash/pkg/retry"
)

const workers = 4

// task is the upload of an object, or else the deletion of a blob.
type task struct {
	object *Object
	blob   string
}

// backlog is the work that is left. The journal's lock guards it.
type backlog struct {
	// deletions go first, since a kill repeats what is uploaded but not deleted.
	deletions []task
	// others has failed tasks at its end, so that none can hold up the rest.
	others []task
	active int
	// objects counts those that are closed but not uploaded.
	objects int
	// failing says that the last upload failed.
	failing bool
	lastErr error
}

func (b *backlog) isWaiting() bool {
	return len(b.deletions)+len(b.others) > 0
}

func (b *backlog) isDone() bool {
	return !b.isWaiting() && b.active == 0
}

func (b *backlog) take() task {
	queue := &b.deletions
	if len(*queue) == 0 {
		queue = &b.others
	}
	next := (*queue)[0]
	(*queue)[0], *queue = task{}, (*queue)[1:]
	b.active++
	return next
}

func (j *Journal) queueUpload(object *Object) {
	j.work.others = append(j.work.others, task{object: object})
	j.work.objects++
	j.changed.Broadcast()
}

func (j *Journal) discard(blob string) {
	j.work.deletions = append(j.work.deletions, task{blob: blob})
	j.changed.Broadcast()
}

func (j *Journal) doTasks(ctx context.Context) {
	pauses := retry.NewBackoff()
	for {
		j.mu.Lock()
		j.await(ctx, j.work.isWaiting)
		if ctx.Err() != nil {
			j.mu.Unlock()
			return
		}
		next := j.work.take()
		j.mu.Unlock()
		if again := j.finish(ctx, next, j.do(ctx, next)); again {
			if j.options.CountRetry != nil {
				j.options.CountRetry()
			}
			_ = retry.Sleep(ctx, pauses.NextBackOff()) // the loop sees the end
		} else {
			pauses.Reset()
		}
	}
}

func (j *Journal) do(ctx context.Context, t task) error {
	if t.object != nil {
		return j.options.Upload(ctx, t.object)
	}
	if err := j.options.Store.Delete(ctx, t.blob); err != nil {
		return fmt.Errorf("STATE_URL: %w", err)
	}
	return nil
}

// finish notes a task's outcome, and reports whether it will be tried again.
func (j *Journal) finish(ctx context.Context, t task, err error) (again bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer j.changed.Broadcast()
	j.work.active--
	if t.object != nil {
		j.work.failing = err != nil
	}
	switch {
	case err == nil && t.object != nil:
		j.uploaded(t.object)
	case err == nil:
		j.release(t.blob)
	case ctx.Err() == nil:
		j.work.lastErr = err
		j.warn("events stay in the journal for now", err)
		// No setting changes in the last seconds.
		if !j.closing || !retry.IsMisconfigured(err) {
			j.work.others = append(j.work.others, t)
			return true
		}
	}
	return false
}

func (j *Journal) uploaded(object *Object) {
	j.work.objects--
	for _, p := range object.pieces {
		s := p.segment
		s.waiting--
		if s.waiting == 0 && j.broken[s.name] != nil {
			j.release(s.name)
		} else if s.waiting == 0 {
			j.discard(s.name)
		}
	}
}

func (j *Journal) release(name string) {
	if s := j.held[name]; s != nil {
		j.bytes -= s.weight
		delete(j.held, name)
	}
}
