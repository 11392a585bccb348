package runner

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

var (
	allowed   = engine.Decision{Allow: true}
	withdrawn = engine.Decision{Reason: "The request ended before anyone decided it."}
)

// approvals are a run's requests to use tools.
type approvals struct {
	mode    wire.Mode
	granted map[string]bool
	count   uint32
	open    []*pending
}

// pending is a request that waits for its one decision.
type pending struct {
	request  *wire.Approval
	event    uint64
	decision chan engine.Decision
}

func newApprovals(mode wire.Mode, grants []string) approvals {
	a := approvals{mode: mode, granted: map[string]bool{}}
	for _, grant := range grants {
		a.granted[grant] = true
	}
	return a
}

// unasked returns the decision on a request that is not put to anyone.
func (a *approvals) unasked(request *wire.Approval) (_ engine.Decision, decided bool) {
	var reason string
	switch tool, effect := request.GetKind() == wire.Approval_KIND_TOOL, request.GetEffect(); {
	case tool && a.mode == wire.Mode_MODE_PLAN && effect != wire.Approval_EFFECT_READ:
		reason = "This conversation is in plan mode, where nothing may be changed or run. Finish the plan instead."
	case request.GetKind() != wire.Approval_KIND_QUESTION && a.mode == wire.Mode_MODE_UNATTENDED,
		tool && a.mode == wire.Mode_MODE_CODE && effect == wire.Approval_EFFECT_EDIT,
		tool && request.GetGrant() != "" && a.granted[request.GetGrant()]:
		return allowed, true
	case proto.Size(request) > wire.MaxApprovalBytes:
		reason = fmt.Sprintf("The request is over %d KiB, too large for anyone to review. Split it into smaller steps.",
			wire.MaxApprovalBytes>>10)
	case len(a.open) >= wire.MaxOpenApprovals:
		reason = fmt.Sprintf("%d requests are already waiting for approval. Ask again when they are decided.", len(a.open))
	case a.count >= maxApprovals:
		reason = fmt.Sprintf("A turn may ask for approval %d times at most. Finish this turn.", maxApprovals)
	}
	return engine.Decision{Reason: reason}, reason != ""
}

// Approve implements engine.Host.
func (r *run) Approve(ctx context.Context, request *wire.Approval) engine.Decision {
	return r.put(ctx, boundedApproval(request))
}

// put waits for the decision on a request.
func (r *run) put(ctx context.Context, request *wire.Approval) engine.Decision {
	if ctx.Err() != nil || r.ctx.Err() != nil {
		return withdrawn
	}
	q := &pending{request: request, decision: make(chan engine.Decision, 1)}
	r.record(nil, func() { r.ask(q) })
	select {
	case decision := <-q.decision:
		// Nothing new may start once the run is stopping, even if it was allowed a moment before.
		if r.ctx.Err() == nil {
			return decision
		}
	case <-ctx.Done():
	case <-r.ctx.Done():
	}
	r.record(nil, func() { r.settle(withdrawn, func(open *pending) bool { return open == q }) })
	return withdrawn
}

func (r *run) ask(q *pending) {
	q.request.Id = r.approvals.count + 1
	if decision, decided := r.approvals.unasked(q.request); decided {
		q.decision <- decision
		return
	}
	r.approvals.count++
	r.approvals.open = append(r.approvals.open, q)
	q.event = r.log.add(&wire.Event{Kind: &wire.Event_Approval{Approval: q.request}})
}

// decide applies an order to the request that it names, if that is open. A verdict that this release does
// not know is a denial.
func (r *run) decide(order *wire.Decide) {
	defer r.changed()
	r.mu.Lock()
	defer r.mu.Unlock()
	named := func(q *pending) bool { return q.request.GetId() == order.GetApproval() }
	i := slices.IndexFunc(r.approvals.open, named)
	if i < 0 {
		return
	}
	switch request, verdict := r.approvals.open[i].request, order.GetVerdict(); {
	case request.GetKind() == wire.Approval_KIND_QUESTION:
		r.settle(engine.Decision{Allow: verdict == wire.Verdict_VERDICT_ANSWER, Reason: order.GetReason()}, named)
	case request.GetKind() == wire.Approval_KIND_PLAN && verdict == wire.Verdict_VERDICT_ALLOW:
		if r.approvals.mode == wire.Mode_MODE_PLAN {
			r.approvals.mode = wire.Mode_MODE_ASK
		}
		r.settle(allowed, named)
	case verdict == wire.Verdict_VERDICT_ALLOW_FOR_SESSION && request.GetScope() != "":
		r.approvals.granted[request.GetGrant()] = true
		r.settle(allowed, func(q *pending) bool { return q.request.GetGrant() == request.GetGrant() })
	case verdict == wire.Verdict_VERDICT_ALLOW_FOR_SESSION, verdict == wire.Verdict_VERDICT_ALLOW:
		r.settle(allowed, named)
	default:
		r.settle(engine.Decision{Reason: order.GetReason()}, named)
	}
}

func (r *run) denyAll() {
	r.settle(withdrawn, func(*pending) bool { return true })
}

// settle gives a decision to the open requests that it covers.
func (r *run) settle(decision engine.Decision, covers func(*pending) bool) {
	r.approvals.open = slices.DeleteFunc(r.approvals.open, func(q *pending) bool {
		if !covers(q) {
			return false
		}
		r.log.settle(q.event)
		q.decision <- decision
		return true
	})
}
