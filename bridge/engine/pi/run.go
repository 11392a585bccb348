package pi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// abortGrace is how long Pi gets to end a stopped turn before it is killed.
const abortGrace = 2 * time.Second

// run connects one turn to its host.
type run struct {
	asker
	session    *session
	translator *translator
	requests   turn.Requests
	// started is nil until the host has it.
	started *wire.Started

	// steers takes further prompts until ended is closed.
	steers chan command
	ended  chan struct{}
}

func newRun(config engine.Config, host engine.Host, session *session) *run {
	return &run{
		asker: asker{config: config, host: host}, session: session, translator: newTranslator(host, config.Dir),
		steers: make(chan command), ended: make(chan struct{}),
	}
}

// follow relays Pi's output until the turn is over, and reports whether the process can serve another.
func (r *run) follow(ctx context.Context, cli *cli, prompt command) (reusable bool, err error) {
	defer r.requests.Close()
	pace := pace{send: cli.send}
	pace.add(prompt)
	for !pace.over {
		// Until Pi has taken the first prompt, the run may be tried again from the start.
		steers := r.steers
		if r.started == nil {
			steers = nil
		}
		select {
		case <-ctx.Done():
			r.abort(cli)
			return false, context.Cause(ctx)
		case steer := <-steers:
			pace.add(steer)
		case <-pace.overdue:
			pace.endPause()
		case raw, open := <-cli.Lines():
			if !open {
				return false, r.died(cli)
			}
			line := parse(raw)
			if err := r.handle(ctx, cli, line); err != nil {
				return false, err
			}
			pace.observe(line)
		}
	}
	return !pace.leftover, nil
}

func (r *run) died(cli *cli) error {
	if r.started == nil {
		return fmt.Errorf("%w: %w", process.ErrNotTaken, cli.Err())
	}
	return cli.Err()
}

// abort lets a file that is being written be finished, and Pi say what the turn has used.
func (r *run) abort(cli *cli) {
	r.start()
	cli.send(command{Type: abort})
	for overdue := time.After(abortGrace); ; {
		select {
		case <-overdue:
			return
		case raw, open := <-cli.Lines():
			line := parse(raw)
			if !open || line.answers(abort) {
				return
			}
			_ = r.translator.translate(line) // The turn ends anyway.
		}
	}
}

// handle returns an error if the turn should be given up.
func (r *run) handle(ctx context.Context, cli *cli, line line) error {
	switch {
	case line.answers(sendPrompt) && !line.Success:
		return errors.New("pi refused the prompt: " + line.Error)
	case line.Type == "extension_ui_request" && line.Method == "input":
		return r.ask(ctx, cli, line)
	case line.answers(sendPrompt), line.Type == "compaction_start":
		r.start()
	}
	return r.translator.translate(line)
}

func (r *run) ask(ctx context.Context, cli *cli, dialog line) error {
	var request request
	if err := json.Unmarshal([]byte(dialog.Title), &request); err != nil {
		return fmt.Errorf("reading a request of the extension for Pi: %w", err)
	}
	r.requests.Go(ctx, dialog.ID, func(ctx context.Context) {
		if reply := r.answer(ctx, request); ctx.Err() == nil {
			cli.send(reply.to(dialog.ID))
		}
	})
	return nil
}

func (r *run) start() {
	if r.started == nil {
		r.started = r.session.announce()
		r.host.Started(r.started)
	}
}

func (r *run) complete(ctx context.Context, err error) *wire.Completed {
	r.start()
	completed := r.translator.finish(err != nil)
	completed.Session = r.started.GetSession()
	return turn.Conclude(ctx, completed, err)
}
