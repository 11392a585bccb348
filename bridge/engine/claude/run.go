package claude

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// interruptGrace is how long the CLI gets to end an interrupted turn before it is killed.
const interruptGrace = 2 * time.Second

// run connects the CLI to a host, for as many of the CLI's turns as it takes until it is idle.
type run struct {
	host       engine.Host
	asker      asker
	session    *session
	queue      *queue
	translator *translator
	requests   turn.Requests
	// started is nil until the host has it.
	started *wire.Started
}

func newRun(host engine.Host, config engine.Config, session *session, queue *queue) *run {
	return &run{host: host, asker: newAsker(host, config), session: session, queue: queue, translator: newTranslator(host, config.Dir)}
}

// follow relays the CLI's output until it has nothing left to do. After an error the process must not be used again.
func (r *run) follow(ctx context.Context, cli *cli) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	defer r.requests.Close()
	defer r.queue.clear()

	stop := ctx.Done()
	var overdue <-chan time.Time
	for cli.busy || !r.queue.over() {
		select {
		case <-stop:
			r.queue.admit(nil)
			cli.send(request(controlRequest{Subtype: interrupt, CancelQueued: true}))
			stop, overdue = nil, time.After(interruptGrace)
		case <-overdue:
			cli.Close(0)
			return context.Cause(ctx)
		case raw, open := <-cli.Lines():
			if !open {
				return r.died(ctx, cli)
			}
			if err := r.handle(ctx, cli, cli.observe(raw)); err != nil {
				abort(err)
			}
		}
	}
	return context.Cause(ctx)
}

func (r *run) died(ctx context.Context, cli *cli) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case r.started == nil:
		return fmt.Errorf("%w: %w", process.ErrNotTaken, cli.Err())
	}
	return cli.Err()
}

// handle returns an error if the run should be given up.
func (r *run) handle(ctx context.Context, cli *cli, line line) error {
	if line.Type == "command_lifecycle" {
		r.queue.advance(line.Command, line.State)
	}
	if !line.belongsToTurn() {
		return nil
	}
	if r.started == nil {
		if ctx.Err() == nil {
			r.queue.admit(cli)
		}
		r.start()
		if len(cli.unreachable) > 0 {
			r.translator.Notice("Could not connect to MCP servers: " + strings.Join(cli.unreachable, ", "))
		}
	}
	switch line.Type {
	case "control_request":
		r.ask(ctx, cli, line)
	case "control_cancel_request":
		r.requests.Withdraw(line.RequestID)
	default:
		return r.translator.translate(line)
	}
	return nil
}

func (r *run) ask(ctx context.Context, cli *cli, line line) {
	if line.Request.Subtype != "can_use_tool" {
		cli.send(unsupported(line.RequestID))
		return
	}
	call := call{tool: line.Request.Tool, input: line.Request.Input, draft: r.translator.draft}
	r.requests.Go(ctx, line.RequestID, func(ctx context.Context) {
		if permission := r.asker.decide(ctx, call); ctx.Err() == nil {
			cli.send(verdict(line.RequestID, permission))
		}
	})
}

func (r *run) start() {
	r.started = r.session.announce()
	r.host.Started(r.started)
}

func (r *run) complete(ctx context.Context, err error) *wire.Completed {
	if r.started == nil {
		r.start()
	}
	completed := r.translator.finish(err == nil)
	completed.Session = r.started.GetSession()
	return turn.Conclude(ctx, completed, err)
}
