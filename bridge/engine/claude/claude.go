// Package claude drives Claude Code as one long-lived process, over its stream-json protocol.
package claude

import (
	"context"
	"errors"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/instructions"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/wire"
)

// Engine is one session of Claude Code.
type Engine struct {
	config  engine.Config
	session session
	keeper  process.Keeper[*cli]
	// cli is the latest process, which may have gone. It is nil before the first.
	cli   *cli
	queue queue
}

// New is an engine.Factory. The program is "claude" on the PATH of the config's environment.
func New(config engine.Config) engine.Engine {
	e := &Engine{config: config, session: newSession(home(config.Home), config.Session)}
	e.keeper = process.Keeper[*cli]{Name: "claude", Instructions: e.instructions, Launch: e.launch, StartOver: e.session.startOver}
	return e
}

// instructions puts off a change while a new process would cost work that goes on in the background.
func (e *Engine) instructions() string {
	if e.cli != nil && !e.cli.Exited() && e.cli.occupied {
		return e.cli.instructions
	}
	return instructions.Read(e.config.Dir, e.config.SystemPrompt, instructions.Claude, instructions.Agents)
}

func (e *Engine) launch(instructions string) (*cli, error) {
	started, err := launch(e.config, e.session, instructions)
	if err != nil {
		return nil, err
	}
	e.config.Log.V(1).Info("Started Claude Code", "session", e.session.id, "resume", e.session.resume)
	e.cli = newCLI(started, instructions, e.config)
	return e.cli, nil
}

// Prepare implements engine.Engine. If ctx ends first, the process goes on starting for the next call.
func (e *Engine) Prepare(ctx context.Context) error {
	e.unwatch()
	defer e.watch()
	cli, err := e.keeper.Ready(ctx)
	if err == nil {
		cli.warmUp(ctx)
	}
	return err
}

// Run implements engine.Engine.
func (e *Engine) Run(ctx context.Context, prompt engine.Prompt, host engine.Host) *wire.Completed {
	e.unwatch()
	defer e.watch()
	run := newRun(host, e.config, &e.session, &e.queue)
	err := e.attempt(ctx, prompt, run)
	if errors.Is(err, process.ErrNotTaken) {
		err = e.attempt(ctx, prompt, run)
	}
	completed := run.complete(ctx, err)
	if run.translator.modelSpoke {
		e.session.markUsed()
	}
	return completed
}

func (e *Engine) attempt(ctx context.Context, prompt engine.Prompt, run *run) error {
	cli, err := e.keeper.Ready(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(ctx.Err(), e.session.issue()); err != nil {
		return err
	}
	if !prompt.Collect {
		message, err := userPrompt(prompt)
		if err != nil {
			return err
		}
		cli.prompted = true
		e.queue.prompt(cli, message)
	}
	if err := run.follow(ctx, cli); err != nil {
		e.keeper.Restart()
		return err
	}
	if e.config.Planning {
		// An approved plan ends planning for its own run only.
		cli.send(request(controlRequest{Subtype: setMode, Mode: "plan"}))
	}
	return nil
}

// Steer implements engine.Steerer.
func (e *Engine) Steer(_ context.Context, prompt engine.Prompt) bool {
	message, err := userPrompt(prompt)
	return err == nil && e.queue.steer(message)
}

// watch listens between runs. A process that has had no prompt has nothing in the background.
func (e *Engine) watch() {
	if e.cli != nil && e.cli.prompted && !e.cli.Exited() && e.config.Stirred != nil {
		e.cli.watch(e.config.Stirred)
	}
}

func (e *Engine) unwatch() {
	if e.cli != nil {
		e.cli.unwatch()
	}
}

// Close implements engine.Engine.
func (e *Engine) Close() {
	e.unwatch()
	e.keeper.Close()
}
