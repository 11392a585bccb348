// Package claude drives Claude Code as one long-lived process, over its stream-json protocol.
package claude

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

const (
	// startLimit leaves time to load a long session on a busy node.
	startLimit = 2 * time.Minute
	// exitGrace is how long the CLI gets to exit by itself. It takes some tens of milliseconds.
	exitGrace = 3 * time.Second
)

var errSessionGone = errors.New("the session is gone")

// Engine is one session of Claude Code.
type Engine struct {
	config  engine.Config
	home    home
	session session
	// cli is nil while no process runs.
	cli *cli
}

// New is an engine.Factory. The program is "claude" on the PATH of the config's environment.
func New(config engine.Config) engine.Engine {
	home := home(config.Home)
	return &Engine{config: config, home: home, session: newSession(home, config.Session)}
}

// Prepare implements engine.Engine. If ctx ends first, the process goes on starting for the next call.
func (e *Engine) Prepare(ctx context.Context) error {
	if err := e.ensureReady(ctx); err != nil {
		return err
	}
	e.cli.warmUp(ctx)
	return nil
}

func (e *Engine) ensureReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("claude did not start within %s", startLimit))
	defer cancel()

	err := e.start(ctx)
	if errors.Is(err, errSessionGone) {
		e.session.startOver()
		err = e.start(ctx)
	}
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		e.Close()
	}
	return err
}

func (e *Engine) start(ctx context.Context) error {
	if err := e.spawn(); err != nil {
		return err
	}
	err := e.cli.awaitReady(ctx)
	if errors.Is(err, errSessionGone) {
		e.Close()
	}
	return err
}

// spawn sees that a process with the current instructions is running or starting. The CLI reads them only
// once, so a change takes a new process.
func (e *Engine) spawn() error {
	instructions := readInstructions(e.config.Dir, e.config.SystemPrompt)
	if e.cli != nil && !e.cli.Exited() && e.cli.instructions == instructions {
		return nil
	}
	e.Close()
	started, err := launch(e.config, e.session, instructions)
	if err != nil {
		return err
	}
	e.config.Log.V(1).Info("Started Claude Code", "session", e.session.id, "resume", e.session.resume)
	e.cli = &cli{Process: started, instructions: instructions}
	e.cli.send(request(initialize))
	return nil
}

// Run implements engine.Engine.
func (e *Engine) Run(ctx context.Context, prompt engine.Prompt, host engine.Host) *wire.Completed {
	turn := newTurn(host, workspace{dir: e.config.Dir, home: e.config.Home}, &e.session)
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

func (e *Engine) attempt(ctx context.Context, prompt engine.Prompt, turn *turn) error {
	if strings.TrimSpace(prompt.Text) == "" {
		return errors.New("the prompt is empty")
	}
	if err := e.ensureReady(ctx); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := e.session.issue(); err != nil {
		return err
	}
	e.cli.prompted = true
	e.cli.send(userPrompt(prompt.Text))
	err := turn.follow(ctx, e.cli)
	if err != nil {
		// Ending the process is the one sure way to end what it started. The next one starts meanwhile,
		// and if it cannot, the next turn says why.
		e.Close()
		_ = e.spawn()
	}
	return err
}

// Close implements engine.Engine.
func (e *Engine) Close() {
	if e.cli == nil {
		return
	}
	var grace time.Duration
	if e.cli.prompted {
		grace = exitGrace
	}
	e.cli.Close(grace)
	e.cli = nil
}
