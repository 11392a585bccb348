package codex

import (
	"context"
	"fmt"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// consult waits for a person in a goroutine. What ask returns is then done on the run's, unless it was withdrawn.
func (r *run) consult(ctx context.Context, id string, ask func(context.Context) (then func())) {
	r.waiting++
	r.requests.Go(ctx, id, func(open context.Context) {
		then := ask(open)
		if open.Err() != nil {
			then = func() {}
		}
		select {
		case r.replies <- then:
		case <-ctx.Done():
		}
	})
}

// serve answers a request of the server. One that cannot be shown in full is refused.
func (r *run) serve(ctx context.Context, m message) {
	if m.Method == "item/tool/requestUserInput" {
		r.ask(ctx, m)
		return
	}
	request := approval(r.workspace, m, r.translator.patches[m.Params.ItemID])
	if request == nil {
		r.server.send(unsupported(m))
		return
	}
	r.consult(ctx, string(m.ID), func(ctx context.Context) func() {
		decision := r.host.Approve(ctx, request)
		return func() { r.decide(m, decision) }
	})
}

func (r *run) decide(request message, decision engine.Decision) {
	word := "decline"
	if decision.Allow {
		word = "accept"
	}
	reply := response{ID: request.ID, Result: &verdict{Decision: word}}
	if request.Method == elicitation {
		reply.Result = &verdict{Action: word}
	}
	if decision.Allow || decision.Reason == "" {
		r.server.send(reply)
		return
	}
	// A refusal has no place for a reason, so that goes into the history first.
	reason := "<system-reminder>" + consent.Refusal(decision) + "</system-reminder>"
	r.server.call(inject(request.Params.ThreadID, "user", reason), func(message) error {
		r.server.send(reply)
		return nil
	})
}

func (r *run) ask(ctx context.Context, m message) {
	r.consult(ctx, string(m.ID), func(ctx context.Context) func() {
		given := map[string]answers{}
		for _, asked := range m.Params.Questions {
			question := &wire.Question{Text: asked.Text}
			for _, option := range asked.Options {
				question.Options = append(question.Options, &wire.Option{Label: option.Label, Description: option.Description})
			}
			answer := r.host.Ask(ctx, question).String()
			if answer == "" {
				break
			}
			given[asked.ID] = answers{[]string{answer}}
		}
		return func() { r.server.send(response{ID: m.ID, Result: &verdict{Answers: given}}) }
	})
}

// askInPassing keeps the run open for the answers, while the agent goes on.
func (r *run) askInPassing(ctx context.Context, item item) {
	r.consult(ctx, item.ID, func(ctx context.Context) func() {
		var given []string
		for _, asked := range item.Questions {
			question := &wire.Question{Text: asked.Title}
			for _, label := range asked.Options {
				question.Options = append(question.Options, &wire.Option{Label: label})
			}
			answer := r.host.Ask(ctx, question).String()
			if answer == "" {
				break
			}
			given = append(given, fmt.Sprintf("> %s\n\n%s", asked.Title, answer))
		}
		return func() {
			if len(given) > 0 {
				r.add(text(strings.Join(given, turn.PassageBreak)))
			}
		}
	})
}

// propose comes after the turn that made a plan. Its outcome is the prompt of the next.
func (r *run) propose(ctx context.Context) {
	plan := r.translator.plan
	r.translator.plan, r.proposing = "", true
	r.consult(ctx, "plan", func(ctx context.Context) func() {
		decision := r.host.Propose(ctx, plan)
		return func() {
			r.proposing = false
			switch {
			case decision.Allow:
				r.planning = false
				r.add(text("The plan is approved. Implement it."))
			case decision.Reason != "":
				r.add(text("The plan is not approved. " + decision.Reason))
			}
		}
	})
}
