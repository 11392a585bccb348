package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/parley-operator/parley/bridge/resume"
	"github.com/parley-operator/parley/bridge/wire"
)

// session is the conversation that the CLI keeps on disk.
//
// Its id is chosen here and announced before the CLI has written anything. Until the model has spoken, a
// file marks it as unused, so that no later engine takes its absence for a loss.
type session struct {
	home home
	id   string
	// resume is set if the CLI may have stored it.
	resume bool
	// lost is set from when it replaces a session that was gone until that is announced.
	lost bool
}

func newSession(home home, id string) session {
	// The CLI would take anything but a UUID for a name to search for.
	if parsed, err := uuid.Parse(strings.TrimSpace(id)); err == nil {
		return session{home: home, id: parsed.String(), resume: true}
	}
	return session{home: home, id: uuid.NewString(), lost: id != ""}
}

// startOver follows a failure to resume.
func (s *session) startOver() {
	s.resume = false
	if _, err := os.Stat(s.unusedMark()); err != nil {
		s.id, s.lost = uuid.NewString(), true
		return
	}
	// A transcript without a message can be neither resumed nor begun again.
	projects, _ := os.ReadDir(s.home.projects())
	for _, project := range projects {
		_ = os.Remove(filepath.Join(s.home.projects(), project.Name(), s.id+".jsonl"))
	}
}

// issue comes before a prompt is sent.
func (s *session) issue() error {
	if s.resume {
		return nil
	}
	if err := os.WriteFile(s.unusedMark(), nil, 0o600); err != nil {
		return fmt.Errorf("recording the session: %w", err)
	}
	s.resume = true
	return nil
}

func (s *session) markUsed() {
	_ = os.Remove(s.unusedMark()) // It is there only after the first turn.
}

func (s *session) unusedMark() string { return filepath.Join(s.home.unused(), s.id) }

// announce names no session if a new one cannot be recorded, as when the CLI could never be started.
func (s *session) announce() *wire.Started {
	if s.issue() != nil {
		return &wire.Started{}
	}
	started := &wire.Started{Session: s.id, ResumeLine: resume.Line("claude", s.id), SessionLost: s.lost}
	s.lost = false
	return started
}
