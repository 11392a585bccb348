package conversation

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/reply"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/controllers/gateway"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/pod"
)

const (
	// obeyWithin is how long a connected pod has to end a run that is stopped or out of time.
	obeyWithin = 30 * time.Second

	notRunAgain = " The turn was not run again. Send a message to continue; the files and the session are kept."
)

// dispatch marks a Turn as running on the pod. The write is guarded, so it happens at most once.
func (p *pass) dispatch(ctx context.Context, turn *v1alpha1.Turn) error {
	resolved := p.settings()
	if turn.Spec.Prompt != "" {
		p.clocks.unprompted = 0
	}
	err := kube.UpdateTurn(ctx, p.Client, turn, func(status *v1alpha1.TurnStatus) {
		status.Waiting = nil
		status.Run = &v1alpha1.Run{
			Pod: p.pod.Name, StartedAt: metav1.NowMicro(), Timeout: p.bridge.Spec.Limits.TurnDuration,
			Engine: v1alpha1.Name(resolved.Value(command.Agent)), Provider: v1alpha1.Name(resolved.Value(command.Provider)),
			Model: v1alpha1.Model(resolved.Value(command.Model)), Mode: v1alpha1.Mode(resolved.Value(command.Mode)), Files: p.filesFor(turn),
		}
	})
	if err != nil {
		return err
	}
	p.passed(deadline(turn).Add(obeyWithin))
	return p.instructPod(ctx)
}

// deadline is when a run should have ended.
func deadline(turn *v1alpha1.Turn) time.Time {
	if stop := turn.Status.Stop; stop != nil {
		return stop.At.Time
	}
	return turn.Status.Run.StartedAt.Add(turn.Status.Run.Timeout.Value())
}

// runner returns one of the workspace's pods, and its link. A pod whose Job was deleted may still be
// finishing its Turn.
func (p *pass) runner(name string) (*corev1.Pod, *gateway.Link) {
	i := slices.IndexFunc(p.pods, func(candidate corev1.Pod) bool { return candidate.Name == name })
	if i < 0 {
		return nil, nil
	}
	return &p.pods[i], p.Pods.Link(client.ObjectKeyFromObject(&p.pods[i]))
}

// superviseRun reports a run that will never complete. It is never started again.
func (p *pass) superviseRun(ctx context.Context) error {
	running := p.queue.Running()
	if running == nil {
		return nil
	}
	runner, link := p.runner(running.Status.Run.Pod)
	outcome := v1alpha1.OutcomeFailed
	var cause string
	switch silent := p.lasted(&p.clocks.silentSince, link == nil, leaseDuration); {
	case link != nil && link.Heard().Declined == string(running.UID) && running.Status.Stop != nil:
		return p.conclude(ctx, running, v1alpha1.OutcomeStopped, stoppedUnstarted(running.Status.Stop.By))
	case link != nil && link.Heard().Declined == string(running.UID):
		return kube.UpdateTurn(ctx, p.Client, running, func(status *v1alpha1.TurnStatus) { status.Run = nil })
	case runner == nil || pod.Broken(runner):
		cause = "The agent's pod ended during the turn: " + pod.WhyEnded(runner) + "."
	case p.leaseHolder() != "" && p.leaseHolder() != runner.Name:
		cause = "The agent's pod lost this conversation's Lease."
	case silent:
		cause = "The agent's pod has not been heard from for " + reply.Duration(leaseDuration) + "."
	case link != nil && link.Heard().Completed != string(running.UID) && p.passed(later(deadline(running), link.Since).Add(obeyWithin)):
		outcome, cause = v1alpha1.OutcomeTimedOut, "The agent did not stop when it was told to, so its pod was ended."
		if running.Status.Stop != nil {
			outcome = v1alpha1.OutcomeStopped
		}
	default:
		return nil
	}
	if err := p.conclude(ctx, running, outcome, cause+notRunAgain); err != nil {
		return err
	}
	if link != nil {
		link.Dismiss()
	}
	if p.pod != runner && runner != nil {
		return nil
	}
	return p.endJob(ctx)
}

var verdicts = map[v1alpha1.Verdict]wire.Verdict{
	v1alpha1.VerdictAllow:           wire.Verdict_VERDICT_ALLOW,
	v1alpha1.VerdictAllowForSession: wire.Verdict_VERDICT_ALLOW_FOR_SESSION,
	v1alpha1.VerdictAnswer:          wire.Verdict_VERDICT_ANSWER,
}

// instructPod tells the pod what the stored state asks of it. A link sends each order once.
func (p *pass) instructPod(context.Context) error {
	running := p.queue.Running()
	if running == nil {
		for _, other := range p.pods {
			if link := p.Pods.Link(client.ObjectKeyFromObject(&other)); link != nil {
				link.Rest()
			}
		}
		return nil
	}
	_, link := p.runner(running.Status.Run.Pod)
	if link == nil {
		return nil
	}
	work := gateway.Work{Run: p.order(running), Stop: running.Status.Stop != nil}
	for _, decision := range running.Status.Decisions {
		verdict, allowed := verdicts[decision.Verdict]
		if !allowed {
			verdict = wire.Verdict_VERDICT_DENY
		}
		work.Decisions = append(work.Decisions, &wire.Decide{
			Run: work.Run.GetId(), Approval: uint32(decision.Approval), Verdict: verdict, Reason: decision.Reason,
		})
	}
	link.Assign(p.conversation.Name)
	link.Work(work)
	return nil
}

// order is the Run for a Turn. Without a Bridge it has no settings, which matters only if the pod has
// not seen it before, and then fails the turn.
func (p *pass) order(turn *v1alpha1.Turn) *wire.Run {
	status := p.conversation.Status
	run := &wire.Run{
		Id: string(turn.UID), Prompt: turn.Spec.Context + turn.Spec.Prompt, Collect: turn.Spec.Collect != "", Epoch: status.Epoch,
		TimeoutMillis: turn.Status.Run.Timeout.Value().Milliseconds(),
	}
	if p.bridge != nil {
		run.Settings = p.settings().Wire()
		run.Session = p.session(run.GetSettings().GetEngine())
	}
	for _, file := range turn.Status.Run.Files {
		run.Files = append(run.Files, file.Name)
	}
	for _, grant := range status.Grants {
		if grant.User == turn.Spec.Source.Sender.ID.String() {
			run.Grants = append(run.Grants, grant.Key)
		}
	}
	return run
}
