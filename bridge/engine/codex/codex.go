// Package codex drives Codex as one long-lived `codex app-server`, over its JSON-RPC protocol.
package codex

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/instructions"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/resume"
	"github.com/parley-operator/parley/bridge/wire"
)

// Engine is one session of Codex.
type Engine struct {
	config  engine.Config
	session session
	keeper  process.Keeper[*server]
	// watch has the server between runs. It is nil if there is none, or nothing has run on it.
	watch *watch
	// current is the latest run, for Steer.
	current atomic.Pointer[run]
}

// session is a thread that Codex has stored, which it does with the first prompt.
type session struct {
	id string
	// lost is set from when the session to resume was found gone until its successor is announced.
	lost bool
}

func (s *session) announce() *wire.Started {
	if s.id == "" {
		return &wire.Started{}
	}
	started := &wire.Started{Session: s.id, ResumeLine: resume.Line("codex", s.id), SessionLost: s.lost}
	s.lost = false
	return started
}

// New is an engine.Factory. The program is "codex" on the PATH of the config's environment.
func New(config engine.Config) engine.Engine {
	e := &Engine{config: config, session: session{id: strings.TrimSpace(config.Session)}}
	e.keeper = process.Keeper[*server]{
		Name: "codex",
		Instructions: func() string {
			return instructions.Read(config.Dir, config.SystemPrompt, instructions.Agents, instructions.Claude)
		},
		Launch:    func(instructions string) (*server, error) { return newServer(config, e.session.id, instructions) },
		StartOver: func() { e.session = session{lost: true} },
	}
	return e
}

// Prepare implements engine.Engine. If ctx ends first, the process goes on starting for the next call.
func (e *Engine) Prepare(ctx context.Context) error {
	if e.watch != nil && !e.watch.server.Exited() {
		return nil
	}
	e.stopWatch()
	_, err := e.keeper.Ready(ctx)
	return err
}

// Run implements engine.Engine.
func (e *Engine) Run(ctx context.Context, prompt engine.Prompt, host engine.Host) *wire.Completed {
	r := newRun(host, e.config, &e.session)
	e.current.Store(r)
	err := e.collect(ctx, r)
	if err == nil && !prompt.Collect {
		if err = e.attempt(ctx, r, prompt); errors.Is(err, process.ErrNotTaken) {
			err = e.attempt(ctx, r, prompt)
		}
	}
	completed := r.complete(ctx, err)
	if r.server != nil && !r.server.Exited() {
		e.watch = startWatch(r.server)
	}
	return completed
}

// collect follows what began between runs.
func (e *Engine) collect(ctx context.Context, r *run) error {
	watch := e.stopWatch()
	if watch == nil {
		return nil
	}
	if r.server = watch.server; watch.stirred == nil || watch.server.Exited() {
		return nil
	}
	r.held = watch.stirred
	return e.follow(ctx, r)
}

func (e *Engine) attempt(ctx context.Context, r *run, prompt engine.Prompt) error {
	inputs, err := inputOf(prompt)
	if err != nil {
		return err
	}
	server, err := e.keeper.Ready(ctx)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// If what began between runs has failed, this prompt still gets its turn, and so does steering that waits.
	r.server, r.queue, r.translator.failure = server, append(inputs, r.queue...), ""
	return e.follow(ctx, r)
}

func (e *Engine) follow(ctx context.Context, r *run) error {
	err := r.follow(ctx)
	if err != nil {
		e.keeper.Restart()
	}
	return err
}

// Steer implements engine.Steerer.
func (e *Engine) Steer(ctx context.Context, prompt engine.Prompt) bool {
	inputs, err := inputOf(prompt)
	r := e.current.Load()
	return err == nil && r != nil && r.offer(ctx, inputs)
}

// stopWatch returns the watch that it stopped, if there was one.
func (e *Engine) stopWatch() *watch {
	watch := e.watch
	if watch != nil {
		watch.stop()
		e.watch = nil
	}
	return watch
}

// Close implements engine.Engine.
func (e *Engine) Close() {
	e.stopWatch()
	e.keeper.Close()
}
