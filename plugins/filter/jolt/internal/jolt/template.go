package jolt

import (
	"fmt"
	"strings"
)

// keyRef is &(level,star) or $(level,star): a key that has matched, or what one of its stars took.
type keyRef struct {
	level, star int
}

// cutKeyRef reads the reference that a text starts with, from its sign on.
func cutKeyRef(at place, text string) (ref keyRef, rest string) {
	level, rest := cutDigits(text[1:])
	star, hasStar := "", false
	if level == "" && strings.HasPrefix(rest, "(") {
		var closed bool
		if level, rest, closed = cutBrackets(rest, "()"); !closed {
			at.refusef("%s lacks a )", text)
			return ref, ""
		}
		level, star, hasStar = strings.Cut(strings.ReplaceAll(level, " ", ""), ",")
	} else if level == "" {
		return ref, rest
	}
	written := text[:len(text)-len(rest)]
	ref.level = at.level(level, written)
	if !hasStar {
		return ref, rest
	}
	if ref.star = parseIndex(star); ref.star < 0 {
		at.refusef("%s needs a number where it has %q", written, star)
	} else if stars := at.stars[len(at.stars)-1-ref.level]; ref.star > stars {
		at.refusef("%s wants star %d of a key that has %d", written, ref.star, stars)
	}
	return ref, rest
}

func (ref keyRef) text(r *run) string {
	f := r.up(ref.level)
	if !r.spend(len(f.key)) {
		return ""
	}
	if ref.star == 0 {
		return f.key
	}
	taken, _ := f.pattern.capture(f.key, ref.star)
	return taken
}

// template is a name that may hold &.
type template []piece

// piece is a text or, if that is empty, a reference.
type piece struct {
	literal string
	ref     keyRef
}

func parseTemplate(at place, text string) (t template) {
	for text != "" {
		var p piece
		if end := until(text, "&"); end > 0 {
			p.literal, text = unescape(text[:end]), text[end:]
		} else {
			p.ref, text = cutKeyRef(at, text)
		}
		t = append(t, p)
	}
	return t
}

func (p *piece) text(r *run) string {
	if p.literal != "" {
		return p.literal
	}
	return p.ref.text(r)
}

func (t template) render(r *run) string {
	if len(t) == 1 {
		return t[0].text(r)
	}
	return r.Build(func(dst []byte) []byte {
		for i := range t {
			dst = append(dst, t[i].text(r)...)
		}
		return dst
	})
}

// String writes each reference in full, so that equal templates read the same.
func (t template) String() string {
	var text []byte
	for _, p := range t {
		text = append(text, p.literal...)
		if p.literal == "" {
			text = fmt.Appendf(text, "&(%d,%d)", p.ref.level, p.ref.star)
		}
	}
	return string(text)
}
