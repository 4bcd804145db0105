package nhn

import (
	"errors"
	"net/http"

	"github.com/numastash/numastash/pkg/kit/poll"
)

// ForPolling marks a refusal, if it is a [poll.RateLimit] or [poll.Unavailable].
func ForPolling(err error) error {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Says(http.StatusTooManyRequests) {
		return poll.Limited(err, refusal.RetryAfter)
	} else if ok && refusal.Says(http.StatusServiceUnavailable) {
		return poll.Unavailable(err, refusal.RetryAfter)
	}
	return err
}
