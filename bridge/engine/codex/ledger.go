package codex

import (
	"slices"

	"github.com/parley-operator/parley/bridge/wire"
)

// ledger is what a process's messages have told of its threads: the session's own and its subagents'.
type ledger struct {
	// running is the turn under way, by thread. ended is the one before.
	running, ended map[string]string
	// counted is each thread's total of tokens.
	counted map[string]int64
	usage   *wire.Usage
	// broken names the MCP servers that did not start.
	broken []string
}

func newLedger() ledger {
	return ledger{running: map[string]string{}, ended: map[string]string{}, counted: map[string]int64{}, usage: &wire.Usage{}}
}

func (l *ledger) observe(m message) {
	thread := m.Params.ThreadID
	switch m.Method {
	case "turn/started":
		l.begin(thread, m.turnID())
	case "turn/completed":
		delete(l.running, thread)
		l.ended[thread] = m.turnID()
	case "thread/tokenUsage/updated":
		l.count(m.Params)
	case "mcpServer/startupStatus/updated":
		if m.Params.Status == "failed" && !slices.Contains(l.broken, m.Params.Name) {
			l.broken = append(l.broken, m.Params.Name)
		}
	}
}

// begin may hear of a turn after its end, as responses and notifications keep no order between them.
func (l *ledger) begin(thread, turn string) {
	if l.ended[thread] != turn {
		l.running[thread] = turn
	}
}

// count adds a response's tokens. Codex repeats the last count on resuming, and when only rate limits have changed.
func (l *ledger) count(p params) {
	total, last := p.TokenUsage.Total.Total, p.TokenUsage.Last
	if total != l.counted[p.ThreadID] && p.TurnID != "" && p.TurnID == l.running[p.ThreadID] {
		l.usage.InputTokens += max(0, last.Input-last.CacheRead-last.CacheWrite)
		l.usage.OutputTokens += last.Output
		l.usage.CacheReadTokens += last.CacheRead
		l.usage.CacheWriteTokens += last.CacheWrite
	}
	l.counted[p.ThreadID] = total
}

// takeUsage returns the usage since the last call.
func (l *ledger) takeUsage() *wire.Usage {
	usage := l.usage
	l.usage = &wire.Usage{}
	return usage
}
