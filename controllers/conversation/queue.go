package conversation

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/reply"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/pod"
	"github.com/parley-operator/parley/controllers/settings"
)

const (
	// diagnoseEvery is how long a pod may start in peace, and then how often it is asked why it has not.
	diagnoseEvery = 2 * time.Second
	// provideTimeout is just above the 10 s after which a webhook fails by itself, with a better message.
	provideTimeout = 12 * time.Second
	// holdTimeout is how long a prompt stays wanted while its chat is paused or unbound.
	holdTimeout = 24 * time.Hour

	reasonSuspended = "Suspended"
)

// hold says why no Turn may start here. It is nil if one may.
func (p *pass) hold() *v1alpha1.Explanation {
	place := p.conversation.Spec.Place
	if p.bridge == nil {
		return &v1alpha1.Explanation{Reason: "BridgeNotFound", Message: fmt.Sprintf("Bridge %s does not exist", place.Bridge)}
	}
	platform := p.bridge.Platform(place.Platform)
	if platform == nil {
		return &v1alpha1.Explanation{Reason: "PlatformNotFound", Message: fmt.Sprintf("Bridge %s has no platform %s", place.Bridge, place.Platform)}
	}
	if suspender := settings.Suspender(p.bridge, platform, p.binding); suspender != "" {
		return &v1alpha1.Explanation{Reason: reasonSuspended, Message: "The " + suspender + " is suspended"}
	}
	if p.binding == nil {
		return &v1alpha1.Explanation{Reason: "BindingNotFound", Message: "This chat has no ChannelBinding"}
	}
	return nil
}

// advanceQueue starts the Turn at the head of the queue, or says what it waits for.
func (p *pass) advanceQueue(ctx context.Context) error {
	head := p.queue.Head()
	if head == nil || !head.Open() || head.Status.Run != nil || head.Status.Steer != nil {
		return nil
	}
	if collect := head.Spec.Collect; collect != "" && (p.pod == nil || p.pod.Name != collect || p.hold() != nil) {
		return p.conclude(ctx, head, v1alpha1.OutcomeStopped, "")
	}
	if held := p.hold(); held != nil {
		if p.passed(head.Spec.ReceivedAt.Add(holdTimeout)) {
			return p.conclude(ctx, head, v1alpha1.OutcomeRefused, held.Message+", and this message has waited a day, so it was not run. Send it again if you still want it.")
		}
		return p.setWaiting(ctx, head, &v1alpha1.Waiting{Explanation: *held})
	}
	if head.Spec.Command != nil {
		return p.serveInTurn(ctx, head)
	}
	if head.Spec.Session != nil {
		if refusal, ok := p.resume(head); !ok {
			return p.conclude(ctx, head, v1alpha1.OutcomeRefused, refusal)
		}
		if err := p.writeStatus(ctx); err != nil {
			return err
		}
	}
	if fault := p.settings().Fault; fault != "" {
		return p.failStart(ctx, head, "This chat's settings are wrong: "+fault+".")
	}
	return p.start(ctx, head)
}

// start gives a Turn to the pod, if there is one to give it to.
func (p *pass) start(ctx context.Context, head *v1alpha1.Turn) error {
	providers := meta.FindStatusCondition(p.bridge.Status.Conditions, v1alpha1.ConditionProvidersReady)
	if providers != nil && providers.Status == metav1.ConditionFalse {
		return p.awaitPod(ctx, head, &v1alpha1.Explanation{Reason: providers.Reason, Message: "The model's key is missing: " + providers.Message})
	}
	switch err := p.provide(ctx, head); {
	case apierrors.IsConflict(err):
		return err
	case err != nil:
		// Whatever the cause, a quota, a policy or a broken webhook, the chat is told and the clock runs.
		return p.awaitPod(ctx, head, new(pod.Refusal(err.Error())))
	case !p.serving() || p.leaseHolder() != p.pod.Name:
		return p.awaitPod(ctx, head, nil)
	case p.albumMayGrow(head):
		return nil
	default:
		return p.dispatch(ctx, head)
	}
}

// provide gets the Conversation a claim, a Job and a Lease, as far as it can now.
func (p *pass) provide(ctx context.Context, head *v1alpha1.Turn) error {
	// A write that hangs, as on a webhook, holds up every read of its kind.
	ctx, cancel := context.WithTimeout(ctx, provideTimeout)
	defer cancel()
	if err := p.ensureClaim(ctx); err != nil {
		return err
	}
	if err := p.ensureJob(ctx, head); err != nil {
		return err
	}
	return p.holdLease(ctx)
}

// serving reports whether the Job's pod can take a Turn.
func (p *pass) serving() bool {
	return p.link != nil && p.link.Heard().Declined == "" && p.pod.DeletionTimestamp == nil && !pod.Broken(p.pod)
}

// awaitPod explains why a Turn has no pod yet, and fails it when its time is up.
func (p *pass) awaitPod(ctx context.Context, head *v1alpha1.Turn, obstacle *v1alpha1.Explanation) error {
	waiting := &v1alpha1.Waiting{Explanation: pod.Starting, Since: new(metav1.NowMicro())}
	if earlier := head.Status.Waiting; earlier != nil && earlier.Since != nil {
		waiting.Since = earlier.Since
	}
	since := later(waiting.Since.Time, p.clocks.watchedSince)
	switch {
	case obstacle != nil:
		waiting.Explanation = *obstacle
	case time.Since(since) < diagnoseEvery:
	case p.job == nil:
		waiting.Explanation = v1alpha1.Explanation{Reason: "PredecessorRunning", Message: "The last pod or claim of this conversation is still being removed"}
	case p.claim != nil && time.Since(p.job.CreationTimestamp.Time) >= diagnoseEvery:
		warnings, err := p.warnings(ctx)
		if err != nil {
			return err
		}
		waiting.Explanation = pod.WhyWaiting(p.pod, p.claim, warnings)
	}

	timeout := p.bridge.Spec.Agent.StartTimeout.Value()
	if !p.passed(since.Add(timeout)) {
		p.passed(time.Now().Add(diagnoseEvery))
		return p.setWaiting(ctx, head, waiting)
	}
	if err := p.failStart(ctx, head, fmt.Sprintf("The agent did not start within %s. %s", reply.Duration(timeout), waiting.Message)); err != nil {
		return err
	}
	return p.endJob(ctx)
}

func (p *pass) failStart(ctx context.Context, head *v1alpha1.Turn, cause string) error {
	return p.conclude(ctx, head, v1alpha1.OutcomeFailed, cause+"\nNothing was run. Send the message again once that is put right.")
}

func (p *pass) setWaiting(ctx context.Context, head *v1alpha1.Turn, waiting *v1alpha1.Waiting) error {
	return kube.UpdateTurn(ctx, p.Client, head, func(status *v1alpha1.TurnStatus) { status.Waiting = waiting })
}

// warnings returns the Events that may say why the pod has not started, oldest first.
func (p *pass) warnings(ctx context.Context) ([]corev1.Event, error) {
	subjects := []client.Object{p.job}
	if p.pod != nil {
		subjects = []client.Object{p.pod, p.claim}
	}
	var warnings []corev1.Event
	for _, subject := range subjects {
		var list corev1.EventList
		if err := p.Live.List(ctx, &list, client.InNamespace(subject.GetNamespace()),
			client.MatchingFields{"involvedObject.uid": string(subject.GetUID()), "type": corev1.EventTypeWarning}); err != nil {
			return nil, err
		}
		warnings = append(warnings, list.Items...)
	}
	slices.SortStableFunc(warnings, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return warnings, nil
}
