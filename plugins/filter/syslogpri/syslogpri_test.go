package syslogpri_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/syslogpri"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", syslogpri.Node)
}
