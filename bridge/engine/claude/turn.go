package claude

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// interruptGrace is how long the CLI gets to end an interrupted turn before it is killed.
const interruptGrace = 2 * time.Second

var errNotTaken = errors.New("the prompt was not taken")

// turn connects one run to its host.
type run struct {
	host       engine.Host
	workspace  consent.Workspace
	session    *session
	translator *translator

	// started is nil until the host has it.
	started *wire.Started
	// withdraw ends the wait for an approval, by the id of its request.
	withdraw  map[string]context.CancelFunc
	approvals sync.WaitGroup
}

func newRun(host engine.Host, workspace consent.Workspace, session *session) *run {
	return &run{
		host: host, workspace: workspace, session: session,
		translator: newTranslator(host, workspace.Dir), withdraw: map[string]context.CancelFunc{},
	}
}

// follow relays the CLI's output until the turn's result. After an error the process must not be used again.
func (t *run) follow(ctx context.Context, cli *cli) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer t.approvals.Wait()
	defer abort(nil)

	stop := ctx.Done()
	var overdue <-chan time.Time
	for t.translator.result == nil {
		select {
		case <-stop:
			cli.send(request(interrupt))
			stop, overdue = nil, time.After(interruptGrace)
		case <-overdue:
			cli.Close(0)
			return context.Cause(ctx)
		case raw, open := <-cli.Lines():
			if !open {
				return t.died(ctx, cli)
			}
			if err := t.handle(ctx, cli, parse(raw)); err != nil {
				abort(err)
			}
		}
	}
	return context.Cause(ctx)
}

func (t *run) died(ctx context.Context, cli *cli) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case t.started == nil:
		return fmt.Errorf("%w: %w", errNotTaken, cli.Err())
	}
	return cli.Err()
}

// handle returns an error if the turn should be given up.
func (t *run) handle(ctx context.Context, cli *cli, line line) error {
	if !line.belongsToTurn() {
		return nil
	}
	t.start()
	switch line.Type {
	case "control_request":
		t.ask(ctx, cli, line)
	case "control_cancel_request":
		if withdraw, open := t.withdraw[line.RequestID]; open {
			withdraw()
		}
	default:
		return t.translator.translate(line)
	}
	return nil
}

func (t *run) ask(ctx context.Context, cli *cli, line line) {
	if line.Request.Subtype != "can_use_tool" {
		cli.send(unsupported(line.RequestID))
		return
	}
	ctx, withdraw := context.WithCancel(ctx)
	t.withdraw[line.RequestID] = withdraw
	t.approvals.Go(func() {
		defer withdraw()
		decision := t.host.Approve(ctx, approval(t.workspace, line.Request.Tool, line.Request.Input))
		if ctx.Err() == nil {
			cli.send(verdict(line.RequestID, decision))
		}
	})
}

func (t *run) start() {
	if t.started == nil {
		t.started = t.session.announce()
		t.host.Started(t.started)
	}
}

func (t *run) complete(ctx context.Context, err error) *wire.Completed {
	t.start()
	completed := t.translator.finish()
	completed.Session = t.started.GetSession()
	switch {
	case err == nil:
	case ctx.Err() != nil:
		completed.Outcome, completed.Error = wire.Completed_OUTCOME_STOPPED, ""
	default:
		completed.Outcome, completed.Error = wire.Completed_OUTCOME_FAILED, err.Error()
	}
	return completed
}
