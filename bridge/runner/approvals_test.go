package runner

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

func grantable(grant string) *wire.Approval {
	return &wire.Approval{Tool: "Bash", Grant: grant, Scope: "this exact command"}
}

func TestRequestIsDecidedOnce(t *testing.T) {
	r := testRun()
	r.decide(&wire.Decide{Approval: 1, Verdict: wire.Verdict_VERDICT_ALLOW})
	first, second, third := pose(r, grantable("a")), pose(r, grantable("a")), pose(r, grantable("a"))
	require.Empty(t, first, "a decision cannot come before its request")

	r.decide(&wire.Decide{Approval: 1, Verdict: wire.Verdict_VERDICT_DENY, Reason: "not now"})
	r.decide(&wire.Decide{Approval: 1, Verdict: wire.Verdict_VERDICT_ALLOW_FOR_SESSION})
	r.decide(&wire.Decide{Approval: 2, Verdict: wire.Verdict_VERDICT_ALLOW})
	r.decide(&wire.Decide{Approval: 3, Verdict: 99})
	assert.Equal(t, engine.Decision{Reason: "not now"}, <-first)
	assert.True(t, (<-second).Allow)
	assert.False(t, (<-third).Allow)
	assert.Equal(t, []uint32{1, 2, 3}, new(view).catchUp(t, r).settled)
}

func TestGrantCoversExactlyItsOwnRequests(t *testing.T) {
	r := testRun("earlier", "")
	assert.True(t, r.Approve(t.Context(), grantable("earlier")).Allow)

	first, twin, other := pose(r, grantable("a")), pose(r, grantable("a")), pose(r, grantable("b"))
	r.decide(&wire.Decide{Approval: 1, Verdict: wire.Verdict_VERDICT_ALLOW_FOR_SESSION})
	assert.True(t, (<-first).Allow)
	assert.True(t, (<-twin).Allow)
	assert.True(t, r.Approve(t.Context(), grantable("a")).Allow)
	assert.Empty(t, other)

	for _, unoffered := range []*wire.Approval{grantable(""), {Grant: "no scope"}} {
		once := pose(r, unoffered)
		r.decide(&wire.Decide{Approval: r.approvals.count, Verdict: wire.Verdict_VERDICT_ALLOW_FOR_SESSION})
		assert.True(t, (<-once).Allow)
		assert.Empty(t, pose(r, unoffered))
	}
	assert.Equal(t, []uint32{1, 2, 4, 6}, new(view).catchUp(t, r).settled)
}

func TestRequestsOverALimitAreDeniedWithTheReason(t *testing.T) {
	r := testRun()
	denial := func(request *wire.Approval) string {
		decision := r.Approve(t.Context(), request)
		assert.False(t, decision.Allow)
		return decision.Reason
	}
	assert.Contains(t, denial(&wire.Approval{Details: []*wire.Detail{{Text: strings.Repeat("x", wire.MaxApprovalBytes+1)}}}), "128 KiB")
	for r.approvals.count < maxApprovals {
		for range wire.MaxOpenApprovals {
			require.Empty(t, pose(r, grantable("a")))
		}
		require.Contains(t, denial(grantable("a")), "32 requests are already waiting")
		r.record(nil, r.denyAll)
	}
	assert.Contains(t, denial(grantable("a")), "4096 times")
	assert.Len(t, new(view).catchUp(t, r).settled, maxApprovals)
}

func TestWithdrawingAndStoppingDeny(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, decisions := testRun("granted"), make(chan engine.Decision, 2)
		ctx, withdraw := context.WithCancel(t.Context())
		for _, ctx := range []context.Context{t.Context(), ctx} {
			go func() { decisions <- r.Approve(ctx, grantable("a")) }()
			synctest.Wait()
		}
		withdraw()
		assert.Equal(t, withdrawn, <-decisions)
		assert.Equal(t, []uint32{2}, new(view).catchUp(t, r).settled)

		r.stop(errStopped)
		assert.Equal(t, withdrawn, <-decisions)
		assert.Equal(t, withdrawn, r.Approve(t.Context(), grantable("granted")))
		assert.Equal(t, []uint32{2, 1}, new(view).catchUp(t, r).settled)
	})
}
