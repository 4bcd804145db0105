package testkit

import (
	"maps"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testserver"
)

// PolledOrigin indexes records a second after their time, a hundred to each millisecond.
func PolledOrigin(name string, server *testserver.Timeline, variables ...map[string]string) conformance.Origin {
	all := map[string]string{}
	for _, some := range variables {
		maps.Copy(all, some)
	}
	var last time.Time
	return conformance.Origin{
		Command: Command("source "+name, all), Outage: &server.Gate, GivesIDs: true,
		Add: func(records []string) {
			if at := time.Now().Add(-time.Second); at.After(last) {
				last = at
			}
			for some := range slices.Chunk(records, 100) {
				last = last.Add(time.Millisecond)
				server.Add(last, some...)
			}
		},
	}
}

// AnHourAgo is a polling source's START.
const AnHourAgo = "{{ executionTime | subTime: 1, HOUR }}"
