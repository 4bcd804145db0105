package studio

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"
)

// JSON's escapes make a sample longer than its own limit.
const maxRequestBytes, maxAnswerBytes = 4 * maxSampleBytes, 32 << 20

// refusal is an error with its status. Any other is taken for a fault in what the user has given.
type refusal struct {
	status int
	error
}

func tooLarge(format string, args ...any) error {
	return refusal{http.StatusRequestEntityTooLarge, fmt.Errorf(format, args...)}
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	if known, ok := errors.AsType[refusal](err); ok {
		status = known.status
	}
	http.Error(w, err.Error(), status)
}

// answer serves a function's result as JSON, or its error as text.
func answer[Result any](handle func(*http.Request) (Result, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
		var text []byte
		result, err := handle(r)
		if err == nil {
			text, err = json.Marshal(result)
		}
		if len(text) > maxAnswerBytes {
			err = fmt.Errorf("this comes to more than %s, which the page cannot show", humanize.IBytes(maxAnswerBytes))
		}
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // the page may have gone
	})
}

// answerPosted is [answer] for a request with a body of JSON.
func answerPosted[Body, Result any](handle func(*http.Request, Body) (Result, error)) http.Handler {
	return answer(func(r *http.Request) (none Result, err error) {
		var body Body
		err = json.NewDecoder(r.Body).Decode(&body)
		if _, isLarge := errors.AsType[*http.MaxBytesError](err); isLarge {
			return none, tooLarge("the request is larger than the limit of %s", humanize.IBytes(maxRequestBytes))
		} else if err != nil {
			return none, refusal{http.StatusBadRequest, fmt.Errorf("the request cannot be read: %w", err)}
		}
		return handle(r, body)
	})
}
