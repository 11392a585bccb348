package pi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/parley-operator/parley/bridge/engine/safefile"
	"github.com/parley-operator/parley/bridge/resume"
	"github.com/parley-operator/parley/bridge/wire"
)

const (
	// headerFormat names no "cwd": Pi would move there, and obey its .pi. Without one it stays where it was started,
	// which is as right for the engine as for a terminal in the workspace.
	headerFormat = `{"type":"session","version":3,"id":%[1]q,"timestamp":%[2]q}` + "\n"

	// Pi stores nothing until a session has a message of the model, so a crash would lose the first prompt. This one
	// is on a dead branch, which the model never sees.
	seedFormat = headerFormat +
		`{"type":"message","id":"00000000","parentId":null,"timestamp":%[2]q,"message":{"role":"assistant","content":[],` +
		`"stopReason":"aborted","usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0,"cost":{"total":0}}}}` + "\n" +
		`{"type":"custom","id":"00000001","parentId":null,"timestamp":%[2]q,"customType":"parley"}` + "\n"
)

// session is the file in which Pi keeps the conversation. It is begun here, and Pi appends to it.
type session struct {
	// dir is where `pi --session ID` looks, when it is run in the workspace.
	dir string
	// id is empty until there is a session.
	id string
	// lost is set from when it replaces a session that was gone until that is announced.
	lost bool
}

func newSession(home, workspace, id string) session {
	project := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(workspace, "/"))
	s := session{dir: filepath.Join(home, ".pi", "agent", "sessions", "--"+project+"--")}
	if parsed, err := uuid.Parse(strings.TrimSpace(id)); err == nil {
		s.id = parsed.String()
	} else {
		s.lost = id != ""
	}
	return s
}

func (s *session) path() string { return filepath.Join(s.dir, s.id+".jsonl") }

// open leaves a file that Pi can safely be started on.
func (s *session) open() error {
	if info, err := os.Lstat(s.path()); s.id != "" && err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		return s.repair()
	}
	fresh := session{dir: s.dir, id: uuid.Must(uuid.NewV7()).String(), lost: s.lost || s.id != ""}
	if err := safefile.Replace(fresh.path(), fresh.entries(seedFormat)); err != nil {
		return err
	}
	*s = fresh
	return nil
}

func (s *session) entries(format string) []byte {
	return fmt.Appendf(nil, format, s.id, time.Now().UTC().Format(time.RFC3339))
}

// repair undoes what a command did to the header, since Pi takes the first that it finds, and ends a line that a
// crash cut short, which would swallow the next.
func (s *session) repair() error {
	content, err := os.ReadFile(s.path())
	if err != nil {
		return err
	}
	var before, after []byte
	if first, _, _ := bytes.Cut(content, []byte("\n")); !s.isHeader(first) {
		before = s.entries(headerFormat)
	}
	if !bytes.HasSuffix(content, []byte("\n")) {
		after = []byte("\n")
	}
	if before == nil && after == nil {
		return nil
	}
	return safefile.Replace(s.path(), slices.Concat(before, content, after))
}

func (s *session) isHeader(line []byte) bool {
	// A struct would match names in any letter case, unlike Pi.
	var header map[string]json.RawMessage
	return json.Unmarshal(line, &header) == nil &&
		string(header["type"]) == `"session"` && string(header["id"]) == `"`+s.id+`"` && header["cwd"] == nil
}

func (s *session) announce() *wire.Started {
	if s.id == "" {
		return &wire.Started{}
	}
	started := &wire.Started{Session: s.id, ResumeLine: resume.Line(name, s.id), SessionLost: s.lost}
	s.lost = false
	return started
}
