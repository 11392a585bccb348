package opencode

import "sync"

// steering holds the prompts that were added to a turn, until the turn can take them.
type steering struct {
	mu     sync.Mutex
	isOpen bool
	parts  []inputPart
}

func (s *steering) open() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isOpen = true
}

// add reports whether a turn will take the parts.
func (s *steering) add(parts []inputPart) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isOpen {
		s.parts = append(s.parts, parts...)
	}
	return s.isOpen
}

// take returns what was added. If that is nothing and the turn is at its end, nothing more can be.
func (s *steering) take(atEnd bool) []inputPart {
	s.mu.Lock()
	defer s.mu.Unlock()
	parts := s.parts
	s.parts = nil
	if atEnd && len(parts) == 0 {
		s.isOpen = false
	}
	return parts
}

// close drops what a turn that was cut short has not taken.
func (s *steering) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isOpen, s.parts = false, nil
}
