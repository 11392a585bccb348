package conversation

import (
	"context"
	"slices"
	"time"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/controllers/kube"
)

// clockSkew allows for a platform's clock and for times that are kept in whole seconds.
const clockSkew = 2 * time.Second

// decide records a person's decision on the Turn that asked, if it is the first and in time.
func (p *pass) decide(ctx context.Context, turn *v1alpha1.Turn) error {
	decision, source := turn.Spec.Decision, turn.Spec.Source
	refuse := func(why string) error { return p.conclude(ctx, turn, v1alpha1.OutcomeRefused, why) }
	target := p.queue.Named(decision.Target)
	if target == nil {
		return refuse("That request waits no more, so this had no effect.")
	}
	pending := target.PendingApproval()
	switch earlier := target.Status.DecisionOn(decision.Approval); {
	case earlier != nil && earlier.Turn == turn.Name:
		// A manager recorded it and died.
		return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, "")
	case earlier != nil:
		return refuse("That request had already been settled, so this had no effect.")
	case pending == nil || pending.Number != decision.Approval || turn.Spec.ReceivedAt.After(pending.ExpiresAt.Time):
		return refuse("That request waits no more, so this had no effect.")
	case source.SentAt != nil && pending.PostedAt == nil:
		// Unlike a button, typed text does not prove that the request was seen. Its receipt will tell.
		return nil
	case source.SentAt != nil && (turn.Spec.ReceivedAt.Before(pending.PostedAt) || source.SentAt.Add(clockSkew).Before(pending.PostedAt.Time)):
		return refuse("You wrote this before the request was shown, so it had no effect. Answer again if you meant it.")
	case decision.RepliesTo != "" && decision.RepliesTo.String() != pending.Message:
		return refuse("This replies to another message than the request that waits, so it had no effect. Answer that request itself.")
	}
	return p.accept(ctx, turn, target)
}

// accept gives a decision its effect.
func (p *pass) accept(ctx context.Context, turn, target *v1alpha1.Turn) error {
	decision, source, pending := *turn.Spec.Decision, turn.Spec.Source, target.Status.Approval
	var answer string
	if pending.Kind == v1alpha1.RequestPlan && decision.Verdict != v1alpha1.VerdictDeny && !p.leavePlanMode() {
		answer = "This chat may only plan, so the plan will not be carried out here."
		decision.Verdict, decision.Reason = v1alpha1.VerdictDeny, "The plan is accepted, but nothing may be changed in this conversation. End the turn."
	}
	grant := v1alpha1.Grant{User: target.Spec.Source.Sender.ID.String(), Key: pending.Grant}
	if grants := &p.conversation.Status.Grants; decision.Verdict == v1alpha1.VerdictAllowForSession && grant.Key != "" && !slices.Contains(*grants, grant) {
		*grants = keepLast(append(*grants, grant), v1alpha1.MaxGrants)
	}
	// The mode and the grant are stored first, since a retry stops at a decision that it finds recorded.
	if err := p.writeStatus(ctx); err != nil {
		return err
	}
	if err := p.record(ctx, target, v1alpha1.RecordedDecision{Ruling: decision.Ruling, By: &source.Sender, Turn: turn.Name}); err != nil {
		return err
	}
	return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, answer)
}

// settleApproval denies a request that nobody can decide any more.
func (p *pass) settleApproval(ctx context.Context) error {
	running := p.queue.Running()
	if running == nil || running.PendingApproval() == nil {
		return nil
	}
	pending := running.Status.Approval
	ruling := v1alpha1.Ruling{Approval: pending.Number}
	switch {
	case pending.Undeliverable != "":
		ruling.Verdict, ruling.Reason = v1alpha1.VerdictUndeliverable, "The request for approval could not be sent to the chat."
	case p.passed(pending.ExpiresAt.Time):
		ruling.Verdict, ruling.Reason = v1alpha1.VerdictExpired, "Nobody approved this before the request expired."
	default:
		return nil
	}
	return p.record(ctx, running, v1alpha1.RecordedDecision{Ruling: ruling})
}

// record stores a decision and then sends it.
func (p *pass) record(ctx context.Context, target *v1alpha1.Turn, decision v1alpha1.RecordedDecision) error {
	err := kube.UpdateTurn(ctx, p.Client, target, func(status *v1alpha1.TurnStatus) {
		status.Decisions = keepLast(append(status.Decisions, decision), v1alpha1.MaxDecisions)
	})
	if err != nil {
		return err
	}
	return p.instructPod(ctx)
}

func keepLast[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
