package sse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/engine/turn"
)

const (
	decisionPath = "/permission"
	// decisionLimit is how long a server may take to acknowledge a decision.
	decisionLimit = 30 * time.Second
)

var errBroken = errors.New("the endpoint's stream ended before its result")

// decision is the body of a POST to decisionPath.
type decision struct {
	Session string `json:"sessionId"`
	Request string `json:"id"`
	resolution
}

// run connects one turn's stream to its host.
type run struct {
	endpoint   string
	asker      asker
	session    *session
	translator *translator
	requests   turn.Requests
}

// stream sends a turn's request and relays its events. It returns the turn's failure, if there is one.
func (r *run) stream(ctx context.Context, params params) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	defer r.requests.Close()

	body, err := post(ctx, r.endpoint, params)
	if err != nil {
		return err
	}
	defer body.Close()
	err = r.relay(ctx, body, abort)
	switch {
	case r.translator.failure != nil:
		return r.translator.failure
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case r.translator.concluded:
		return nil
	case err != nil:
		return fmt.Errorf("%w: %w", errBroken, err)
	}
	return errBroken
}

func (r *run) relay(ctx context.Context, body io.Reader, abort context.CancelCauseFunc) error {
	for event, err := range readEvents(body) {
		if err != nil {
			return err
		}
		r.requests.Withdraw(r.translator.translate(event))
		if named := cmp.Or(r.translator.serverSession, r.session.ServerSession); named != r.session.ServerSession {
			r.session.ServerSession = named
			_ = r.session.save() // The end of the turn tries again, and reports a failure.
		}
		switch event.Type {
		case "permission_request":
			r.ask(ctx, event.payload().call(), abort)
		case "done":
			return nil
		}
	}
	return nil
}

// ask aborts the turn if the server would otherwise wait for ever.
func (r *run) ask(ctx context.Context, request *call, abort context.CancelCauseFunc) {
	if request.id == "" || request.tool == "" || request.input == nil {
		abort(errors.New("the endpoint sent a permission_request that lacks an id, a tool_name or an object as tool_input"))
		return
	}
	use, session := r.translator.requested(request), r.session.id
	r.requests.Go(ctx, request.id, func(ctx context.Context) {
		resolution := r.asker.resolve(ctx, request)
		if ctx.Err() != nil {
			return
		}
		use.denied.Store(resolution.Behavior == deny)
		if err := r.deliver(ctx, decision{Session: session, Request: request.id, resolution: resolution}); err != nil && ctx.Err() == nil {
			abort(fmt.Errorf("delivering a decision to %s: %w", decisionPath, err))
		}
	})
}

func (r *run) deliver(ctx context.Context, decision decision) error {
	ctx, cancel := context.WithTimeout(ctx, decisionLimit)
	defer cancel()
	body, err := post(ctx, strings.TrimSuffix(r.endpoint, "/")+decisionPath, decision)
	if refused, ok := errors.AsType[statusError](err); ok && refused.status == http.StatusGone {
		return nil
	} else if err != nil {
		return err
	}
	return body.Close()
}
