package codex

import (
	"context"
	"fmt"
)

// watch reads a server's messages between runs, up to the first that calls for a run. The rest wait in the pipe.
type watch struct {
	server *server
	cancel context.CancelFunc
	done   chan struct{}
	// stirred is that message.
	stirred *message
}

func startWatch(s *server) *watch {
	ctx, cancel := context.WithCancel(context.Background())
	w := &watch{server: s, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		if w.stirred = w.await(ctx); w.stirred != nil && s.config.Stirred != nil {
			s.config.Stirred()
		}
	}()
	return w
}

func (w *watch) await(ctx context.Context) *message {
	s := w.server
	for {
		select {
		case <-ctx.Done():
			return nil
		case raw, open := <-s.Lines():
			if !open {
				return nil
			}
			m, _ := s.receive(raw) // No call is under way.
			if item := m.Params.Item; m.Method == "item/completed" && m.Params.ThreadID == s.thread && item.ProcessID != "" {
				// Codex would leave the agent to find out in its next turn.
				s.startTurn(text(fmt.Sprintf("<system-reminder>The command in session %s has ended with exit code %d. "+
					"Read its output with write_stdin, and tell the user the outcome.</system-reminder>",
					item.ProcessID, item.ExitCode)), s.config.Planning)
				return &m
			}
			if m.isRequest() || !s.idle() {
				return &m
			}
		}
	}
}

// stop hands the server back.
func (w *watch) stop() {
	w.cancel()
	<-w.done
}
