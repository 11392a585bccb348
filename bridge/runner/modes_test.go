package runner

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

// fate returns what becomes of a request for which nobody has decided.
func fate(r *run, effect wire.Approval_Effect) string {
	select {
	case decision := <-pose(r, &wire.Approval{Effect: effect}):
		return map[bool]string{true: "allowed", false: "denied"}[decision.Allow]
	default:
		return "asked"
	}
}

func TestModesMeanTheSameForEveryEngine(t *testing.T) {
	for mode, want := range map[wire.Mode][3]string{
		wire.Mode_MODE_ASK:        {"asked", "asked", "asked"},
		wire.Mode_MODE_CODE:       {"asked", "allowed", "asked"},
		wire.Mode_MODE_PLAN:       {"asked", "denied", "denied"},
		wire.Mode_MODE_UNATTENDED: {"allowed", "allowed", "allowed"},
		99:                        {"asked", "asked", "asked"},
	} {
		r := testRun()
		r.approvals.mode = mode
		assert.Equal(t, want, [3]string{fate(r, wire.Approval_EFFECT_READ), fate(r, wire.Approval_EFFECT_EDIT), fate(r, wire.Approval_EFFECT_ANY)}, mode)
	}
}

func TestPlanModeEndsOnlyWithAnApprovedPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := testRun("granted")
		r.approvals.mode = wire.Mode_MODE_PLAN
		assert.False(t, r.Approve(t.Context(), grantable("granted")).Allow, "an earlier grant changes nothing")
		assert.False(t, r.Approve(t.Context(), &wire.Approval{Kind: wire.Approval_KIND_PLAN}).Allow, "a tool cannot pose as a plan")

		for _, verdict := range []wire.Verdict{wire.Verdict_VERDICT_DENY, wire.Verdict_VERDICT_ALLOW} {
			assert.Equal(t, wire.Mode_MODE_PLAN, r.approvals.mode)
			go r.Propose(t.Context(), "a plan")
			synctest.Wait()
			r.decide(&wire.Decide{Approval: r.approvals.count, Verdict: verdict})
		}
		assert.Equal(t, wire.Mode_MODE_ASK, r.approvals.mode)
	})
}

func TestReadAnswer(t *testing.T) {
	question := &wire.Question{Options: []*wire.Option{{Label: "Red"}, {Label: "Blue"}}}
	for typed, want := range map[string]engine.Answer{
		"２":       {Chosen: []string{"Blue"}},
		" red\n":  {Chosen: []string{"Red"}},
		"1, 2":    {Text: "1, 2"},
		"3":       {Text: "3"},
		"1 or so": {Text: "1 or so"},
	} {
		assert.Equal(t, want, readAnswer(question, typed), typed)
	}
	question.Multiple = true
	assert.Equal(t, []string{"Blue", "Red"}, readAnswer(question, "2，1 2").Chosen)
}
