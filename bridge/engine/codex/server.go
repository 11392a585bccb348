package codex

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/effort"
	"github.com/parley-operator/parley/bridge/engine/process"
)

// exitGrace is how long the app server gets to write its session out and exit. It takes some milliseconds.
const exitGrace = 3 * time.Second

// server is one app server with one thread open. It is for one goroutine at a time.
type server struct {
	*process.Process
	ledger
	config engine.Config

	// thread is the session's id, and model its model, once it is open.
	thread, model string
	models        []modelEntry
	// awaited has what to do with the response to each call, by id.
	awaited map[string]func(message) error
	calls   int
	// prompted is set once it may have added to the session.
	prompted bool
}

func newServer(config engine.Config, session, instructions string) (*server, error) {
	started, err := launch(config)
	if err != nil {
		return nil, err
	}
	s := &server{Process: started, ledger: newLedger(), config: config, awaited: map[string]func(message) error{}}
	s.require(initialize(), func(result) error { return nil })
	s.send(call{Method: "initialized"})
	s.require(openThread(config, session, instructions), func(opened result) error {
		s.thread, s.model = opened.Thread.ID, opened.Model
		return s.instruct(instructions, session != "")
	})
	if config.Reasoning == "max" {
		s.require(listModels(), func(listed result) error {
			s.models = listed.Models
			return nil
		})
	}
	return s, nil
}

// instruct tells a resumed session of changed instructions, which Codex would use only after the next compaction.
func (s *server) instruct(instructions string, resumed bool) error {
	home := home(s.config.Home)
	if !resumed {
		return home.recordTold(s.thread, instructions)
	}
	if !home.wasTold(s.thread, instructions) {
		update := "The developer's and the repository's earlier instructions no longer apply. These are all there are now:\n\n"
		s.require(inject(s.thread, "developer", update+instructions), func(result) error {
			return home.recordTold(s.thread, instructions)
		})
	}
	return nil
}

// AwaitReady implements process.CLI.
func (s *server) AwaitReady(ctx context.Context) error {
	for len(s.awaited) > 0 {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case raw, open := <-s.Lines():
			if !open {
				return s.Err()
			}
			if _, err := s.receive(raw); err != nil {
				return err
			}
		}
	}
	return nil
}

// End implements process.CLI.
func (s *server) End() {
	var grace time.Duration
	if s.prompted {
		grace = exitGrace
	}
	s.Close(grace)
}

// receive takes note of a line, and returns the error of a call that it answers.
func (s *server) receive(raw []byte) (message, error) {
	m := parse(raw)
	s.observe(m)
	then, awaited := s.awaited[string(m.ID)]
	if !awaited || !m.isResponse() {
		return m, nil
	}
	delete(s.awaited, string(m.ID))
	return m, then(m)
}

func (s *server) send(message any) {
	_ = s.Send(message) // Calls and responses can always be marshalled.
}

func (s *server) call(c call, then func(response message) error) {
	s.calls++
	c.ID = s.calls
	s.awaited[strconv.Itoa(c.ID)] = then
	s.send(c)
}

// require makes a call that has to succeed.
func (s *server) require(c call, then func(result) error) {
	s.call(c, func(response message) error {
		if response.Error == nil {
			return then(response.Result)
		}
		cause := response.Error.cause()
		if strings.HasPrefix(cause, "no rollout found") || strings.HasPrefix(cause, "invalid session id") {
			return process.ErrSessionGone
		}
		return fmt.Errorf("codex refused %s: %s", c.Method, cause)
	})
}

// idle reports whether no call or turn is under way.
func (s *server) idle() bool { return len(s.awaited) == 0 && len(s.running) == 0 }

// startTurn names the mode each time, since a thread keeps the last one.
func (s *server) startTurn(inputs []input, planning bool) {
	mode := &mode{Name: "default"}
	if planning {
		mode.Name = "plan"
	}
	mode.Settings.Model, mode.Settings.Effort = s.model, s.effort()
	s.prompted = true
	s.require(call{Method: "turn/start", Params: turnParams{ThreadID: s.thread, Input: inputs, Mode: mode}}, func(r result) error {
		s.begin(s.thread, r.Turn.ID)
		return nil
	})
}

// effort returns the model's nearest to the configured one. All that reason have low, medium and high.
func (s *server) effort() string {
	if s.config.Reasoning != "max" {
		return s.config.Reasoning
	}
	var offered []string
	for _, model := range s.models {
		for _, level := range model.Efforts {
			if model.Model == s.model {
				offered = append(offered, level.Name)
			}
		}
	}
	return cmp.Or(effort.Nearest(s.config.Reasoning, offered), "high")
}
