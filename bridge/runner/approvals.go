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
	granted map[string]bool
	count   uint32
	open    []*question
}

// question is a request that waits for its one decision.
type question struct {
	request  *wire.Approval
	event    uint64
	decision chan engine.Decision
}

func newApprovals(grants []string) approvals {
	a := approvals{granted: map[string]bool{}}
	for _, grant := range grants {
		a.granted[grant] = true
	}
	return a
}

// unasked returns the decision on a request that is not put to anyone.
func (a *approvals) unasked(request *wire.Approval) (_ engine.Decision, decided bool) {
	var reason string
	switch {
	case request.GetGrant() != "" && a.granted[request.GetGrant()]:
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
	if ctx.Err() != nil || r.ctx.Err() != nil {
		return withdrawn
	}
	q := &question{request: boundedApproval(request), decision: make(chan engine.Decision, 1)}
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
	r.record(nil, func() { r.settle(withdrawn, func(open *question) bool { return open == q }) })
	return withdrawn
}

func (r *run) ask(q *question) {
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
	named := func(q *question) bool { return q.request.GetId() == order.GetApproval() }
	i := slices.IndexFunc(r.approvals.open, named)
	if i < 0 {
		return
	}
	switch request, verdict := r.approvals.open[i].request, order.GetVerdict(); {
	case verdict == wire.Verdict_VERDICT_ALLOW_FOR_SESSION && request.GetScope() != "":
		r.approvals.granted[request.GetGrant()] = true
		r.settle(allowed, func(q *question) bool { return q.request.GetGrant() == request.GetGrant() })
	case verdict == wire.Verdict_VERDICT_ALLOW_FOR_SESSION, verdict == wire.Verdict_VERDICT_ALLOW:
		r.settle(allowed, named)
	default:
		r.settle(engine.Decision{Reason: order.GetReason()}, named)
	}
}

func (r *run) denyAll() {
	r.settle(withdrawn, func(*question) bool { return true })
}

// settle gives a decision to the open requests that it covers.
func (r *run) settle(decision engine.Decision, covers func(*question) bool) {
	r.approvals.open = slices.DeleteFunc(r.approvals.open, func(q *question) bool {
		if !covers(q) {
			return false
		}
		r.log.settle(q.event)
		q.decision <- decision
		return true
	})
}
