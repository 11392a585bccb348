package acp

import (
	"context"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
)

// maxHeld bounds what waits for a run. An agent that says more has to wait too.
const maxHeld = 1024

// item is an update or a request.
type item struct {
	update  sdk.SessionUpdate
	request *permission
}

// permission is a request that waits for its outcome.
type permission struct {
	sdk.RequestPermissionRequest
	// wanted ends if the agent withdraws the request, or goes.
	wanted  context.Context
	outcome chan sdk.RequestPermissionOutcome
}

// inbox holds what the agent says, in order, for the present run or the next.
type inbox struct {
	items   chan item
	stirred func()
	// closed is closed when nobody will take items any more.
	closed <-chan struct{}

	mu sync.Mutex
	// session is empty until its first prompt. What comes earlier is the replay of its history, or a greeting.
	session sdk.SessionId
	// heard is set during a run, and from a stir until the run that follows it.
	heard bool
	// dollars is the cost of the session so far, as last stated.
	dollars float64
}

func (in *inbox) update(notification sdk.SessionNotification) {
	update := notification.Update
	if usage := update.UsageUpdate; usage != nil {
		if usage.Cost != nil && usage.Cost.Currency == "USD" {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.dollars = usage.Cost.Amount
		}
		return
	}
	if in.admit(notification.SessionId, update.AgentMessageChunk != nil || update.ToolCall != nil) {
		in.put(item{update: update})
	}
}

func (in *inbox) ask(ctx context.Context, request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	in.mu.Lock()
	session := in.session // A subagent's request counts as the session's.
	in.mu.Unlock()
	if in.admit(session, true) {
		asked := &permission{request, ctx, make(chan sdk.RequestPermissionOutcome, 1)}
		in.put(item{request: asked})
		select {
		case outcome := <-asked.outcome:
			return outcome
		case <-ctx.Done():
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}

// admit reports whether an item is wanted. Between runs, the first one has to be news.
func (in *inbox) admit(session sdk.SessionId, news bool) bool {
	in.mu.Lock()
	own := session == in.session && session != ""
	stirs := own && !in.heard && news
	in.heard = in.heard || stirs
	wanted := own && in.heard
	in.mu.Unlock()
	if stirs {
		in.stirred()
	}
	return wanted
}

func (in *inbox) put(next item) {
	select {
	case in.items <- next:
	case <-in.closed:
	}
}

// prompting comes before a prompt is sent.
func (in *inbox) prompting(session sdk.SessionId) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.session, in.heard = session, true
}

// rest ends a run. What came too late for it stirs the next.
func (in *inbox) rest() {
	in.mu.Lock()
	late := len(in.items) > 0
	in.heard = late
	in.mu.Unlock()
	if late {
		in.stirred()
	}
}

func (in *inbox) cost() float64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.dollars
}
