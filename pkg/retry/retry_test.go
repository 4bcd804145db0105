package retry_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/retry"
)

func TestDo(t *testing.T) {
	down := errors.New("down")
	for name, c := range map[string]struct {
		policy   retry.Policy
		err      error // for ten minutes
		progress bool
		gaveUp   time.Duration // negative if it got through
	}{
		"an outage is waited for":           {retry.Policy{}, down, false, -1},
		"up to a limit":                     {retry.Policy{GiveUpAfter: time.Minute}, down, false, time.Minute},
		"which progress starts anew":        {retry.Policy{GiveUpAfter: time.Minute}, down, true, -1},
		"wrong settings end it at once":     {retry.Policy{GiveUpAfter: time.Minute}, retry.Misconfigured(down), false, 0},
		"unless they have worked":           {retry.Policy{GiveUpAfter: time.Minute, TrustsSettings: true}, retry.Misconfigured(down), false, time.Minute},
		"or there is no limit":              {retry.Policy{}, retry.Misconfigured(down), false, -1},
		"a permanent error is not repeated": {retry.Policy{}, retry.Permanent(down), false, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, calls := time.Now(), 0
				if c.progress {
					c.policy.Progress = func() int { return calls }
				}
				err := c.policy.Do(t.Context(), func() error {
					if calls++; time.Since(start) < 10*time.Minute {
						return c.err
					}
					return nil
				})
				if c.gaveUp < 0 && err != nil || c.gaveUp >= 0 && (!errors.Is(err, down) || time.Since(start) != c.gaveUp) {
					t.Errorf("got %v after %s", err, time.Since(start))
				}
			})
		})
	}
}
