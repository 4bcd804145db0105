package flow

import "slices"

// keeper is a [Mapper] or [Sink] that can say that it reads no message again once it has answered for it.
type keeper interface {
	KeepsNothing() bool
}

// reuser is a [Source] that can write over the messages that are acknowledged.
type reuser interface {
	ReuseMemory()
}

// reuseMemory spares the sources their garbage, unless anything in the graph may keep a part of a message.
func reuseMemory(stages []*Stage) {
	if slices.ContainsFunc(stages, (*Stage).mayKeep) {
		return
	}
	for _, s := range stages {
		if source, ok := s.Source.(reuser); ok {
			source.ReuseMemory()
		}
	}
}

func (s *Stage) mayKeep() bool {
	if s.Watch != nil || s.Observer != nil || s.Tap != nil {
		return true
	}
	if mapper, ok := s.Mapper.(keeper); ok {
		return !mapper.KeepsNothing()
	}
	if sink, ok := s.Sink.(keeper); ok {
		return !sink.KeepsNothing()
	}
	return s.Source == nil
}
