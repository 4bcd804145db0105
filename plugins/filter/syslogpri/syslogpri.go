// Package syslogpri is the filter that reads syslog's priority.
package syslogpri

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "syslog_pri",
	Summary:    "Splits syslog's priority into its facility and severity.",
	FailureTag: "_syslogpriparsefailure",
}, build)

type settings struct {
	SyslogPriFieldName event.Ref           `desc:"The field with the priority. The default is syslog_pri, or [log][syslog][priority] under the Elastic Common Schema."`
	UseLabels          bool                `default:"true" desc:"Whether to add the names of the facility and the severity to their numbers."`
	FacilityLabels     config.List[string] `desc:"The names of the facilities, from 0 on, in place of Logstash's."`
	SeverityLabels     config.List[string] `desc:"The names of the severities, from 0 on, in place of Logstash's."`
	node.ECS
}

// These are spelt otherwise than the labels of the syslog source, as they are in Logstash.
var (
	facilityLabels = strings.Split("kernel,user-level,mail,daemon,security/authorization,syslogd,line printer,network news,uucp,clock,"+
		"security/authorization,ftp,ntp,log audit,log alert,clock,local0,local1,local2,local3,local4,local5,local6,local7", ",")
	severityLabels = strings.Fields("emergency alert critical error warning notice informational debug")
)

// RFC 3164 gives this to a message that has none.
const defaultPriority = 13

type fields struct {
	priority, severityCode, facilityCode, facility, severity event.Ref
}

type filter struct {
	settings
	fields
}

func fieldsFor(usesECS bool) fields {
	if !usesECS {
		return fields{event.Path("syslog_pri"), event.Path("syslog_severity_code"), event.Path("syslog_facility_code"), event.Path("syslog_facility"), event.Path("syslog_severity")}
	}
	below := func(keys ...string) event.Ref { return event.Path("log", "syslog").Join(event.Path(keys...)) }
	return fields{below("priority"), below("severity", "code"), below("facility", "code"), below("facility", "name"), below("severity", "name")}
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{s, fieldsFor(s.UsesECS(setup))}
	if !s.SyslogPriFieldName.IsZero() {
		f.priority = s.SyslogPriFieldName
	}
	if len(s.FacilityLabels) == 0 {
		f.FacilityLabels = facilityLabels
	}
	if len(s.SeverityLabels) == 0 {
		f.SeverityLabels = severityLabels
	}
	return f, nil
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	priority, err := f.priorityOf(e)
	if err != nil {
		return err
	}
	facility, severity := priority/8, priority%8
	err = cmp.Or(e.Set(f.severityCode, e.NewInt(int64(severity))), e.Set(f.facilityCode, e.NewInt(int64(facility))))
	switch {
	case err != nil || !f.UseLabels:
		return err
	case facility >= len(f.FacilityLabels):
		return fmt.Errorf("the facility %d has no name", facility)
	}
	err = e.Set(f.facility, e.NewString(f.FacilityLabels[facility]))
	if err == nil && severity < len(f.SeverityLabels) {
		err = e.Set(f.severity, e.NewString(f.SeverityLabels[severity]))
	}
	return err
}

func (f *filter) priorityOf(e *event.Event) (int, error) {
	v := e.Get(f.priority)
	if v.Kind() == event.Array {
		v = v.At(0)
	}
	if v.Kind() <= event.Null {
		return defaultPriority, nil
	}
	priority, err := strconv.Atoi(strings.TrimSpace(v.Text()))
	if err != nil || priority < 0 {
		return 0, fmt.Errorf("%s is not a whole number from 0 up", f.priority)
	}
	return priority, nil
}
