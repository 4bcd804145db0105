package date_test

import (
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/date"
)

// The host is in a zone with summer time, which must change no result.
func TestCases(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	host := time.Local
	time.Local = berlin
	t.Cleanup(func() { time.Local = host })
	nodetest.Run(t, "testdata/cases.yaml", date.Node)
}
