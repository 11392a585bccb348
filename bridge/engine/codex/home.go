package codex

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/parley-operator/parley/bridge/engine/safefile"
)

// home is the agent's home directory. The agent can write there, so Codex takes nothing from it but its sessions:
// whatever its flags say, it would load the rules, MCP servers and variables in ~/.codex.
type home string

// state holds the sessions, where `codex resume` looks for them.
func (h home) state() string { return filepath.Join(string(h), ".codex") }

// private is Codex's own HOME and CODEX_HOME, which is new for each process. So are the databases in it, which Codex
// rebuilds from the sessions: they hold absolute paths and a log that only grows.
func (h home) private() string { return filepath.Join(string(h), ".codex-private") }

func (h home) reset() error {
	if err := os.RemoveAll(h.private()); err != nil {
		return err
	}
	sessions := filepath.Join(h.state(), "sessions")
	return errors.Join(
		os.MkdirAll(sessions, 0o700),
		os.Mkdir(h.private(), 0o700),
		os.Symlink(sessions, filepath.Join(h.private(), "sessions")),
	)
}

// recordTold remembers which instructions the latest session has.
func (h home) recordTold(session, instructions string) error {
	return safefile.Replace(h.told(), []byte(digest(session, instructions)))
}

func (h home) wasTold(session, instructions string) bool {
	recorded, err := safefile.Read(h.told(), 2*sha256.Size)
	return err == nil && string(recorded) == digest(session, instructions)
}

func (h home) told() string { return filepath.Join(h.state(), "instructions.sha256") }

func digest(session, instructions string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(session+"\n"+instructions)))
}
