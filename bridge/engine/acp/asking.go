package acp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

// inputWait is how long a request waits for an input that it may have overtaken.
const inputWait = 3 * time.Second

// verdict is a host's decision on a request.
type verdict struct {
	engine.Decision
	*permission
	outcome sdk.RequestPermissionOutcome
}

// ask never chooses "always", after which the agent would no longer ask.
func (r *run) ask(ctx context.Context, request *permission) {
	r.awaitInput(ctx, request.ToolCall)
	call := r.translator.requested(request.ToolCall)
	allow, offered := option(request.Options, sdk.PermissionOptionKindAllowOnce)
	deny, _ := option(request.Options, sdk.PermissionOptionKindRejectOnce)
	r.asked++
	r.waiting++
	if !offered {
		r.translator.Notice(fmt.Sprintf("Denied %s, as the agent offers no way to allow it only once", call.tool()))
		r.settle(verdict{permission: request, outcome: deny})
		return
	}

	r.requests.Go(ctx, strconv.Itoa(r.asked), func(ctx context.Context) {
		wanted, withdraw := context.WithCancel(ctx)
		defer withdraw()
		defer context.AfterFunc(request.wanted, withdraw)()

		decided := verdict{permission: request, outcome: deny}
		if plan := call.plan(); plan != "" {
			decided.Decision = r.host.Propose(wanted, plan)
		} else {
			decided.Decision = r.host.Approve(wanted, call.approval(r.workspace))
		}
		if wanted.Err() != nil {
			decided = verdict{permission: request, outcome: sdk.NewRequestPermissionOutcomeCancelled()}
		} else if decided.Allow {
			decided.outcome = allow
		}
		select {
		case r.verdicts <- decided:
		case <-ctx.Done():
			request.outcome <- sdk.NewRequestPermissionOutcomeCancelled()
		}
	})
}

func (r *run) awaitInput(ctx context.Context, request sdk.ToolCallUpdate) {
	overdue := time.After(inputWait)
	for r.translator.premature(request) {
		select {
		case <-ctx.Done():
			return
		case <-overdue:
			return
		case next := <-r.agent.inbox.items:
			r.take(ctx, next)
		}
	}
}

func (r *run) settle(v verdict) {
	r.waiting--
	if !v.Allow {
		r.translator.settle(v.ToolCall.ToolCallId, wire.Action_STATE_DENIED)
		// A reason is given once, or an agent that keeps trying would never be left alone.
		if v.Reason != "" && !slices.Contains(r.reasons, v.Reason) {
			r.reasons = append(r.reasons, v.Reason)
		}
	}
	v.permission.outcome <- v.outcome
}

func (r *run) withdraw() {
	r.requests.Close()
	r.waiting = 0
}
