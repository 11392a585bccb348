package opencode

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// abortGrace is how long the server gets to store a stopped turn before it is killed.
const abortGrace = 2 * time.Second

const planningInstructions = "# Planning\n\nYou are planning, and must change nothing yet: edits and commands are refused. " +
	"Read what you need, and then call " + planTool + " with your plan. If you are a subagent, only report what you found."

// run connects one turn to its host.
type run struct {
	host         engine.Host
	gate         gate
	steering     *steering
	instructions string
	// planning ends when a plan is approved.
	planning atomic.Bool

	// server and translator are nil until the session is known.
	server     *server
	translator *translator
	// begun is set once the model may have been called.
	begun bool

	requests turn.Requests
	// early are calls that the events have not yet shown. Waiting for those keeps a request behind the text that
	// leads up to it, and keeps out a call of an earlier turn that failed.
	early []hook
}

// follow runs the prompt, and whatever is added to it. After an error the server must not be used again.
func (r *run) follow(ctx context.Context, parts []inputPart) error {
	defer r.steering.close()
	defer r.requests.Close()
	for ; len(parts) > 0; parts = r.steering.take(true) {
		if err := r.exchange(ctx, parts); err != nil {
			if ctx.Err() != nil {
				r.abort(ctx)
			}
			return err
		}
	}
	return nil
}

// exchange sends a message, and returns when both the response and the events say that it has been answered.
func (r *run) exchange(ctx context.Context, parts []inputPart) error {
	r.translator.idle = false
	posted := make(chan error, 1)
	go func() { posted <- r.server.post(r.server.life, r.translator.session, r.server.message(parts)) }()

	for returned := false; !returned || !r.translator.idle; {
		var err error
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case err = <-posted:
			returned = true
		case request := <-r.server.hooks:
			err = r.serve(ctx, request)
		case event, open := <-r.server.events:
			if !open {
				return errUnreachable
			}
			r.observe(ctx, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) abort(ctx context.Context) {
	r.requests.Close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortGrace)
	defer cancel()
	_ = r.server.abort(ctx, r.translator.session) // The process is ended next.
}

func (r *run) serve(ctx context.Context, request hook) error {
	switch request.Name {
	case beforeModel:
		if !r.begun {
			r.begun = true
			r.steering.open()
		}
		text := r.instructions
		if r.planning.Load() {
			text += "\n\n" + planningInstructions
		}
		r.server.reply(reply{ID: request.ID, Text: strings.TrimSpace(text)})
	case beforeTool:
		r.early = append(r.early, request)
		r.passCalls(ctx)
	case afterTool:
		if err := r.steer(ctx); err != nil {
			return err
		}
		r.server.reply(reply{ID: request.ID})
	}
	return nil
}

// steer adds waiting prompts to the history. It is called while a tool is held up, so the model is sure to be asked
// again. At any other time, OpenCode might end the turn without a look at them.
func (r *run) steer(ctx context.Context) error {
	message := r.server.message(r.steering.take(false))
	if len(message.Parts) == 0 {
		return nil
	}
	message.NoReply = true
	return r.server.post(ctx, r.translator.session, message)
}

func (r *run) observe(ctx context.Context, e event) {
	r.translator.translate(e)
	if e.Type == "question.asked" && r.translator.busy {
		r.requests.Go(ctx, e.Properties.ID, func(ctx context.Context) { r.ask(ctx, e.Properties.ID, e.Properties.Questions) })
	}
	if call := e.Properties.Part.Call; call != "" {
		key := callKey(e.Properties.Session, call)
		if r.passCalls(ctx); !r.translator.calls[key] {
			r.requests.Withdraw(key)
		}
	}
}

func (r *run) passCalls(ctx context.Context) {
	r.early = slices.DeleteFunc(r.early, func(request hook) bool {
		key := callKey(request.Session, request.Call)
		if !r.translator.calls[key] {
			return false
		}
		r.requests.Go(ctx, key, func(ctx context.Context) {
			input, err := r.decide(ctx, request)
			if err = errors.Join(err, ctx.Err()); err != nil {
				r.server.reply(reply{ID: request.ID, Refusal: err.Error()})
				return
			}
			r.server.reply(reply{ID: request.ID, Input: input})
		})
		return true
	})
}

func (r *run) decide(ctx context.Context, request hook) (consent.Input, error) {
	if request.Tool != planTool {
		return r.gate.pass(ctx, r.host, request.Tool, request.Input)
	}
	plan, _ := request.Input.Text("plan")
	switch {
	case request.Session != r.translator.session:
		return nil, errors.New("a subagent cannot propose a plan: report what you found")
	case strings.TrimSpace(plan) == "":
		return nil, errors.New("the plan is empty")
	}
	if decision := r.host.Propose(ctx, plan); !decision.Allow {
		return nil, errors.New(strings.TrimSpace("The plan was not approved. " + decision.Reason))
	}
	r.planning.Store(false)
	return request.Input, nil
}

func (r *run) ask(ctx context.Context, id string, questions []question) {
	answers := make([][]string, len(questions))
	for i, asked := range questions {
		if ctx.Err() != nil {
			return
		}
		question := &wire.Question{Text: asked.Text, Multiple: asked.Multiple}
		for _, option := range asked.Options {
			question.Options = append(question.Options, &wire.Option{Label: option.Label, Description: option.Description})
		}
		// OpenCode tells the model that a question without any is unanswered.
		answers[i] = []string{}
		if answer := r.host.Ask(ctx, question).String(); answer != "" {
			answers[i] = []string{answer}
		}
	}
	_ = r.server.answer(ctx, id, answers) // It fails only if the turn is over.
}
