package cef

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Each line has an extension's key, its full name, text or time, its field under the Elastic Common Schema,
// and that for a device that is a host, if it is another. A # stands for the numbers from 1 to 15.
//
//go:embed names.txt
var extensionNames string

const numberedKeys = 15

// names says where the parts of a line go.
type names struct {
	syslog     event.Ref
	header     []event.Ref
	extensions map[string]extension // by key and by full name
	// taken are the fields at the top of the event that a vendor's own key must not overwrite.
	taken map[string]bool
}

type extension struct {
	field  event.Ref
	isTime bool
}

func newNames(usesECS, isHost bool) *names {
	n := &names{extensions: map[string]extension{}, taken: map[string]bool{"tags": true}}
	header := strings.Fields("syslog cefVersion deviceVendor deviceProduct deviceVersion deviceEventClassId name severity")
	if usesECS {
		header = strings.Fields("log.syslog.header cef.version observer.vendor observer.product observer.version event.code cef.name event.severity")
	}
	n.syslog = n.take(header[0])
	for _, name := range header[1:] {
		n.header = append(n.header, n.take(name))
	}
	for line := range strings.Lines(extensionNames) {
		for number := 1; number == 1 || number <= numberedKeys && strings.Contains(line, "#"); number++ {
			columns := strings.Fields(strings.ReplaceAll(line, "#", strconv.Itoa(number)))
			key, fullName, field := columns[0], columns[1], columns[1]
			if usesECS && isHost {
				field = columns[len(columns)-1]
			} else if usesECS {
				field = columns[3]
			}
			known := extension{n.take(field), usesECS && columns[2] == "time"}
			n.extensions[key], n.extensions[fullName] = known, known
		}
	}
	return n
}

func (n *names) take(dotted string) event.Ref {
	keys := strings.Split(dotted, ".")
	n.taken[keys[0]] = true
	return event.Path(keys...)
}
