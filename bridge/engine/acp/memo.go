package acp

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/parley-operator/parley/bridge/engine/safefile"
)

const maxMemoBytes = 64 << 10

// memo is what has to be remembered of a session, and the agent does not say when it resumes one. Losing it costs a
// repeat of the instructions, and one turn's cost is then too high.
type memo struct {
	// Told is a digest of the instructions that the session was last given.
	Told string `json:"told"`
	// Dollars is the session's cost at the end of its last turn.
	Dollars float64 `json:"dollars"`
	// Mode is the one that the session left for planning.
	Mode string `json:"mode"`
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

func memoPath(home, session string) string {
	return filepath.Join(home, ".local", "state", "parley", "acp", digest(session)+".json")
}

// readMemo returns an empty one for a new session.
func readMemo(path string) memo {
	var read memo
	if content, err := safefile.Read(path, maxMemoBytes); err == nil {
		_ = json.Unmarshal(content, &read)
	}
	return read
}

func (m memo) write(path string) error {
	content, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return safefile.Replace(path, content)
}

// spend returns what a turn cost, given the session's total. Some agents count anew in each process.
func (m *memo) spend(total float64) float64 {
	if total <= 0 {
		return 0
	}
	spent := total - m.Dollars
	if m.Dollars = total; spent < 0 {
		return total
	}
	return spent
}
