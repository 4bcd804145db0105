// Package script holds the settings of the nodes that run a user's program text.
package script

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Settings are embedded in a node's own.
type Settings struct {
	Script     string        `verbatim:"true" desc:"The script."`
	ScriptFile string        `file:"true" desc:"A file that holds the script, in UTF-8. It is read at start-up."`
	Timeout    time.Duration `default:"10s" desc:"How long one run of the script may take."`
}

const byteOrderMark = "\uFEFF"

// Read checks the settings, and returns the script.
func (s Settings) Read(setup *node.Setup) (string, error) {
	text, err := s.text(setup)
	err = s.Wrong(err)
	if s.Timeout == 0 {
		err = errors.Join(err, config.Wrongf("TIMEOUT", "must be more than zero"))
	}
	return text, err
}

func (s Settings) text(setup *node.Setup) (string, error) {
	switch {
	case s.Script != "" && s.ScriptFile != "":
		return "", fmt.Errorf("%s is set too", setup.Name("SCRIPT"))
	case s.Script != "":
		return strings.TrimPrefix(s.Script, byteOrderMark), nil
	case s.ScriptFile == "":
		return "", fmt.Errorf("is %w, and neither is %s", config.ErrUnset, setup.Name("SCRIPT_FILE"))
	}
	return ReadFile(s.ScriptFile)
}

// ReadFile returns the script in a file.
func ReadFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the file %s is %w", path, node.ErrNotHere)
	case err == nil && len(content) == 0:
		return "", fmt.Errorf("%s is empty", path)
	case !utf8.Valid(content):
		return "", fmt.Errorf("%s is not UTF-8", path)
	}
	return strings.TrimPrefix(string(content), byteOrderMark), err
}

// Wrong attributes an error to the option that the script comes from.
func (s Settings) Wrong(err error) error {
	if s.ScriptFile != "" {
		return config.Wrong("SCRIPT_FILE", err)
	}
	return config.Wrong("SCRIPT", err)
}

// TimedOut returns the error of a run that took too long.
func TimedOut(timeout time.Duration) error {
	return fmt.Errorf("timed out after %s", timeout)
}

// TooLarge returns the error of a result that is past the limit.
func TooLarge(limit int) error {
	return fmt.Errorf("the result exceeds the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", limit)
}

// Replace makes a script's results the event's payload, or its outputs if there are several.
// The language is named in the failure of those for which bytes that are not UTF-8 were escaped.
func Replace(e *event.Event, results []*event.Value, language string, metInvalidUTF8 bool) (err error) {
	if len(results) == 0 {
		e.Drop()
	}
	for _, payload := range results {
		out := e
		if len(results) == 1 {
			e.SetPayload(payload)
		} else if out, err = e.Derive(payload); err != nil {
			return err
		}
		if metInvalidUTF8 {
			out.FailCharset(language)
		}
	}
	return nil
}

// Most runs are short and small, and cost less than the way to a worker does. So a run is first tried in the
// node, within these bounds, and starts again in a worker if it outgrows them.
const (
	TrialTime       = 10 * time.Millisecond
	TrialInputBytes = 8 << 10
	TrialValueBytes = 256 << 10
)

// Size returns about as many bytes as a value's JSON has. It stops counting once it is past the limit.
func Size(v *event.Value, limit int) int {
	size := 1
	if v.IsScalar() {
		return size + len(v.Text())
	}
	for key, field := range v.Members() {
		size += len(key) + Size(field, limit-size)
		if size > limit {
			break
		}
	}
	return size
}
