package claude

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/parley-operator/parley/bridge/engine/consent"
)

// home is the agent's home directory. The agent can write there, so the CLI takes nothing from it but its
// transcripts: whatever its flags say, it would source ~/.bashrc, and apply variables from its own state file.
type home string

func (h home) config() string   { return filepath.Join(string(h), ".claude") }
func (h home) projects() string { return filepath.Join(h.config(), "projects") }
func (h home) plans() string    { return filepath.Join(h.config(), "plans") }
func (h home) unused() string   { return filepath.Join(h.config(), "unused-sessions") }

// private is the CLI's own HOME, which is new for each process.
func (h home) private() string      { return filepath.Join(h.config(), "private") }
func (h home) instructions() string { return filepath.Join(h.private(), "instructions.md") }

// commandSetup is a script that runs before each command, and gives it the real HOME.
func (h home) commandSetup() string { return filepath.Join(h.private(), "setup.sh") }

// holdsPlan reports whether a path is that of a plan file, and no link by which a write would reach another file.
func (h home) holdsPlan(path string) bool {
	name := filepath.Base(path)
	unlinked := filepath.Join(home(consent.Resolve(string(h))).plans(), name)
	if filepath.Ext(name) != ".md" || path != filepath.Join(h.plans(), name) || consent.Resolve(path) != unlinked {
		return false
	}
	var stat syscall.Stat_t
	return syscall.Lstat(path, &stat) != nil || stat.Nlink == 1
}

// reset leaves only the sessions, their plans and what the next process needs.
func (h home) reset(instructions string) error {
	// What a link leads to is not the engine's to clear.
	if info, err := os.Lstat(h.config()); err == nil && !info.IsDir() {
		if err := os.Remove(h.config()); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(h.unused(), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(h.config())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(h.config(), entry.Name())
		if path == h.projects() || path == h.unused() || (path == h.plans() && entry.IsDir()) {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	setup := "export HOME='" + strings.ReplaceAll(string(h), "'", `'\''`) + "'\n"
	return errors.Join(
		os.Mkdir(h.private(), 0o700),
		os.WriteFile(h.instructions(), []byte(instructions), 0o600),
		os.WriteFile(h.commandSetup(), []byte(setup), 0o600),
	)
}
