package edit

import (
	"errors"
	"strings"
)

// Failures gathers the reasons of edits that go on after one another's failure.
type Failures struct {
	reasons []string
}

// Add records why an operation failed on a field.
func (f *Failures) Add(operation, field string, err error) {
	if err != nil {
		f.reasons = append(f.reasons, operation+" "+field+": "+err.Error())
	}
}

// Err returns all the reasons on one line, or nil.
func (f *Failures) Err() error {
	if f.reasons == nil {
		return nil
	}
	return errors.New(strings.Join(f.reasons, "; "))
}
