package studio

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// reason is some failures of one step whose reasons differ at most in what they quote, and in their numbers.
type reason struct {
	// ID is the same in each list.
	ID   int    `json:"id"`
	Box  string `json:"box"`
	Step string `json:"step"`
	// Text is that of the first. Varies says that others had another.
	Text   string `json:"text"`
	Varies bool   `json:"varies"`
	Count  int64  `json:"count"`
}

// Beyond so many, a step's further reasons count as one.
const maxReasonsOfStep = 20

const maxListedReasons = 100

// reasons counts failures in bounded memory. It is safe for concurrent use.
type reasons struct {
	mu     sync.Mutex
	all    []*reason
	byStep map[[2]string]*stepReasons
	shape  []byte
}

type stepReasons struct {
	box, step string
	byShape   map[string]*reason
	latest    *reason
}

// of returns the function that counts a failure of a step, and gives the id of its reason.
func (r *reasons) of(box, step string) func(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byStep == nil {
		r.byStep = map[[2]string]*stepReasons{}
	}
	own := r.byStep[[2]string{box, step}]
	if own == nil {
		own = &stepReasons{box: box, step: step, byShape: map[string]*reason{}}
		r.byStep[[2]string{box, step}] = own
	}
	return func(text string) int {
		r.mu.Lock()
		defer r.mu.Unlock()
		if own.latest == nil || own.latest.Text != text {
			own.latest = r.find(own, text)
		}
		own.latest.Count++
		return own.latest.ID
	}
}

// find returns the reason of a text, which may be a new one.
func (r *reasons) find(own *stepReasons, text string) *reason {
	r.shape = appendShape(r.shape[:0], text)
	found := own.byShape[string(r.shape)]
	if found == nil && len(own.byShape) >= maxReasonsOfStep {
		text = "other reasons"
		r.shape = append(r.shape[:0], text...)
		found = own.byShape[text]
	}
	if found == nil {
		found = &reason{ID: len(r.all), Box: own.box, Step: own.step, Text: strings.Clone(text)}
		own.byShape[string(r.shape)], r.all = found, append(r.all, found)
	}
	found.Varies = found.Varies || text != found.Text
	return found
}

// appendShape leaves out the digits of a text, and what stands between double quotes.
func appendShape(shape []byte, text string) []byte {
	isQuoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted && c == '\\':
			i++
		case !isQuoted && (c < '0' || c > '9'):
			shape = append(shape, c)
		}
	}
	return shape
}

// commonest lists the reasons, the commonest first.
func (r *reasons) commonest(secrets concealer) []reason {
	r.mu.Lock()
	list := make([]reason, len(r.all))
	for i, found := range r.all {
		list[i] = *found
	}
	r.mu.Unlock()
	slices.SortStableFunc(list, func(a, b reason) int { return cmp.Compare(b.Count, a.Count) })
	list = list[:min(len(list), maxListedReasons)]
	for i := range list {
		list[i].Text = secrets.hideInMessage(list[i].Text)
	}
	return list
}
