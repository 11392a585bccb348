// Package claude drives Claude Code as one long-lived process, over its stream-json protocol.
package claude

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/instructions"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/wire"
)

const (
	// exitGrace is how long the CLI gets to exit by itself. It takes some tens of milliseconds.
	exitGrace = 3 * time.Second
)

// Engine is one session of Claude Code.
type Engine struct {
	config  engine.Config
	session session
	keeper  process.Keeper[*cli]
}

// New is an engine.Factory. The program is "claude" on the PATH of the config's environment.
func New(config engine.Config) engine.Engine {
	e := &Engine{config: config, session: newSession(home(config.Home), config.Session)}
	e.keeper = process.Keeper[*cli]{Name: "claude", Instructions: e.instructions, Launch: e.launch, StartOver: e.session.startOver}
	return e
}

func (e *Engine) instructions() string {
	return instructions.Read(e.config.Dir, e.config.SystemPrompt, instructions.Claude, instructions.Agents)
}

func (e *Engine) launch(instructions string) (*cli, error) {
	started, err := launch(e.config, e.session, instructions)
	if err != nil {
		return nil, err
	}
	e.config.Log.V(1).Info("Started Claude Code", "session", e.session.id, "resume", e.session.resume)
	launched := &cli{Process: started}
	launched.send(request(initialize))
	return launched, nil
}

// Prepare implements engine.Engine. If ctx ends first, the process goes on starting for the next call.
func (e *Engine) Prepare(ctx context.Context) error {
	cli, err := e.keeper.Ready(ctx)
	if err == nil {
		cli.warmUp(ctx)
	}
	return err
}

// Run implements engine.Engine.
func (e *Engine) Run(ctx context.Context, prompt engine.Prompt, host engine.Host) *wire.Completed {
	turn := newRun(host, consent.Workspace{Dir: e.config.Dir, Home: e.config.Home}, &e.session)
	err := e.attempt(ctx, prompt, turn)
	if errors.Is(err, errNotTaken) {
		// The process had died unnoticed, or just then. It did nothing, so nothing runs twice.
		err = e.attempt(ctx, prompt, turn)
	}
	completed := turn.complete(ctx, err)
	if turn.translator.modelSpoke {
		e.session.markUsed()
	}
	return completed
}

func (e *Engine) attempt(ctx context.Context, prompt engine.Prompt, turn *run) error {
	if strings.TrimSpace(prompt.Text) == "" {
		return errors.New("the prompt is empty")
	}
	cli, err := e.keeper.Ready(ctx)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := e.session.issue(); err != nil {
		return err
	}
	cli.prompted = true
	cli.send(userPrompt(prompt.Text))
	err = turn.follow(ctx, cli)
	if err != nil {
		e.keeper.Restart()
	}
	return err
}

// Close implements engine.Engine.
func (e *Engine) Close() { e.keeper.Close() }
