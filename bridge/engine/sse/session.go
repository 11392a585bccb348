package sse

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/parley-operator/parley/bridge/engine/safefile"
	"github.com/parley-operator/parley/bridge/wire"
)

// The bounds of the history.
const (
	maxMessages     = 50
	maxMessageBytes = 32 << 10
	maxHistoryBytes = 256 << 10
	// maxStoredBytes is above what JSON can make of the largest history.
	maxStoredBytes = 8 * maxHistoryBytes
)

// The roles of a message.
const (
	user      = "user"
	assistant = "assistant"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// session is the engine's own, since a server may name its one late, change it or have none.
type session struct {
	home, id string
	loaded   bool
	stored
}

// stored is what a session's file holds.
type stored struct {
	ServerSession string    `json:"sdkSessionId,omitempty"`
	History       []message `json:"history"`
}

func (s *session) path() string { return filepath.Join(s.home, ".parley-sse", s.id+".json") }

// open loads the session or begins another, and returns what the host is told of that.
func (s *session) open() (*wire.Started, error) {
	if s.loaded || s.load() {
		s.loaded = true
		return &wire.Started{Session: s.id}, nil
	}
	fresh := session{home: s.home, id: uuid.NewString(), loaded: true}
	if err := fresh.save(); err != nil {
		return &wire.Started{}, err
	}
	lost := s.id != ""
	*s = fresh
	return &wire.Started{Session: s.id, SessionLost: lost}, nil
}

func (s *session) load() bool {
	// Anything but a UUID could name another file.
	id, err := uuid.Parse(strings.TrimSpace(s.id))
	if err != nil {
		return false
	}
	s.id = id.String()
	content, err := safefile.Read(s.path(), maxStoredBytes)
	return err == nil && json.Unmarshal(content, &s.stored) == nil
}

// add appends a message, cut to its start if it is long, and drops the oldest beyond the bounds.
func (s *session) add(role, content string) {
	if content == "" {
		return
	}
	if len(content) > maxMessageBytes {
		content = strings.ToValidUTF8(content[:maxMessageBytes], "") + "…"
	}
	s.History = append(s.History, message{Role: role, Content: content})
	first, size := len(s.History), 0
	for first > 0 && len(s.History)-first < maxMessages && size+len(s.History[first-1].Content) <= maxHistoryBytes {
		first--
		size += len(s.History[first].Content)
	}
	// Some models refuse a conversation that they begin themselves.
	for first < len(s.History) && s.History[first].Role != user {
		first++
	}
	s.History = s.History[first:]
}

func (s *session) save() error {
	content, _ := json.Marshal(s.stored) // It holds only strings.
	if err := safefile.Replace(s.path(), content); err != nil {
		return fmt.Errorf("storing the session: %w", err)
	}
	return nil
}
