package conversation

import (
	"context"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/pod"
)

// steer marks a queued prompt as offered to the running Turn. It keeps its place until the pod answers.
func (p *pass) steer(ctx context.Context, turn, queued *v1alpha1.Turn) error {
	running := p.queue.Running()
	switch {
	case queued == nil || !queued.Open() || queued.Status.Run != nil || queued.Status.Steer != nil:
		// It is on its way already, and says so itself.
	case running == nil || running.Status.Stop != nil:
		return p.conclude(ctx, turn, v1alpha1.OutcomeRefused, "No turn is running, so the message keeps its place.")
	case len(queued.Spec.Files) > 0:
		return p.conclude(ctx, turn, v1alpha1.OutcomeRefused, "A message with files cannot steer, so it keeps its place.")
	case queued.Spec.Session != nil && queued.Spec.Session.ID != p.session(string(running.Status.Run.Engine)):
		return p.conclude(ctx, turn, v1alpha1.OutcomeRefused, "That message is for another session, so it keeps its place.")
	default:
		err := kube.UpdateTurn(ctx, p.Client, queued, func(status *v1alpha1.TurnStatus) {
			status.Steer = &v1alpha1.Steer{Pod: running.Status.Run.Pod, Into: string(running.UID)}
		})
		if err != nil {
			return err
		}
	}
	return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, "")
}

// settleSteers offers each marked prompt to its pod, and acts on the answer.
func (p *pass) settleSteers(ctx context.Context) error {
	for _, turn := range p.queue {
		if turn.Open() && turn.Status.Steer != nil {
			if err := p.settleSteer(ctx, turn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) settleSteer(ctx context.Context, turn *v1alpha1.Turn) error {
	into := turn.Status.Steer.Into
	runner, link := p.runner(turn.Status.Steer.Pod)
	var result *wire.Steered
	if link != nil {
		result = link.Steer(&wire.Steer{Run: into, Id: string(turn.UID) + into, Prompt: turn.Spec.Context + turn.Spec.Prompt})
	}
	switch {
	case result.GetTaken():
		return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, "Added to the running turn.")
	case result != nil:
		return kube.UpdateTurn(ctx, p.Client, turn, func(status *v1alpha1.TurnStatus) { status.Steer = nil })
	case runner == nil || pod.Broken(runner) || link == nil && runner.DeletionTimestamp != nil:
		return p.conclude(ctx, turn, v1alpha1.OutcomeFailed, "The agent's pod ended while this message was being added to its turn."+notRunAgain)
	default:
		return nil
	}
}
