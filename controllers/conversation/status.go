package conversation

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/controllers/kube"
)

const reasonStartFailed = "StartFailed"

// writeStatus stores the status if it has changed. An ordinary follow-up changes nothing in it.
func (p *pass) writeStatus(ctx context.Context) error {
	status := &p.conversation.Status
	if holder := p.leaseHolder(); holder != status.Pod {
		status.Pod, status.LastActive = holder, metav1.Now()
	}
	p.noteSession()
	p.dropLapsed()
	state := p.state()
	news := kube.Observe(&status.Observed, p.conversation.Generation, state)
	if err := kube.PatchStatus(ctx, p.Client, p.stored, p.conversation); err != nil {
		return err
	}
	p.stored = p.conversation.DeepCopy()
	if news && state.Reason != v1alpha1.ReasonStarting {
		kube.Announce(p.Events, p.conversation, state)
	}
	return nil
}

func (p *pass) state() kube.State {
	head := p.queue.Head()
	last := meta.FindStatusCondition(p.conversation.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case head != nil && head.Status.Run == nil && head.Status.Conclusion != nil && head.Status.Conclusion.Outcome == v1alpha1.OutcomeFailed:
		return kube.State{Health: kube.Stalled, Reason: reasonStartFailed, Message: head.Status.Conclusion.Message}
	case head != nil && head.Open() && head.Status.Waiting != nil:
		waiting := head.Status.Waiting
		health := kube.Stalled
		switch waiting.Reason {
		case v1alpha1.ReasonStarting:
			health = kube.Reconciling
		case reasonSuspended:
			health = kube.Paused
		}
		return kube.State{Health: health, Reason: waiting.Reason, Message: waiting.Message}
	case p.job != nil:
		return kube.State{Reason: "Active", Message: "Job " + p.job.Name + " serves this conversation"}
	case last != nil && last.Reason == reasonStartFailed:
		// The cause stays in sight until the next attempt.
		return kube.State{Health: kube.Stalled, Reason: last.Reason, Message: last.Message}
	default:
		return kube.State{Reason: "Idle", Message: "The next message starts a Job"}
	}
}
