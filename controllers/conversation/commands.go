package conversation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/reply"
	"github.com/parley-operator/parley/controllers/kube"
)

// serveAtOnce serves the commands and decisions that do not wait in the queue.
func (p *pass) serveAtOnce(ctx context.Context) error {
	for _, turn := range p.queue {
		var err error
		switch {
		case !turn.Open():
		case turn.Spec.Decision != nil:
			err = p.decide(ctx, turn)
		case turn.Spec.Command != nil:
			err = p.serveCommand(ctx, turn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) serveCommand(ctx context.Context, turn *v1alpha1.Turn) error {
	name, target := turn.Spec.Command.Name, p.queue.Named(turn.Spec.Command.Target)
	if name == command.Steer {
		return p.steer(ctx, turn, target)
	}
	if target != nil && target.Open() && target.Status.Steer == nil {
		if err := p.stop(ctx, target, turn.Spec.Source.Sender); err != nil {
			return err
		}
	}
	var answer string
	switch {
	case kube.Waits(turn):
		// So does the rest of /new, so that no earlier run can write its session back.
		return nil
	case name == command.Stop:
		// A turn that was stopped says so itself.
		if target == nil && turn.Spec.Source.Message != "" {
			answer = "Nothing is running."
		}
	case name == command.Status:
		answer = p.describe()
	case slices.Contains(command.Settings, name) && p.bridge != nil:
		answer = describeSetting(p.settings(), name) + "\n" + offer(p.settings(), name)
	default:
		answer = help()
	}
	return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, answer)
}

func stoppedUnstarted(by v1alpha1.Sender) string {
	return "Stopped by " + kube.DisplayName(by) + " before it started."
}

// serveInTurn serves a command that has reached the head of the queue. The change is stored before the
// reply promises it.
func (p *pass) serveInTurn(ctx context.Context, turn *v1alpha1.Turn) error {
	var answer string
	var ok bool
	switch c := turn.Spec.Command; c.Name {
	case command.New:
		p.beginEpoch(turn)
		p.endSessions(func(v1alpha1.Session) bool { return true })
		answer, ok = "New session. The agent has forgotten what was said; the files are still there.", true
	case command.Resume:
		answer, ok = p.resume(turn)
	default:
		answer, ok = p.choose(c.Name, c.Argument)
	}
	if !ok {
		return p.conclude(ctx, turn, v1alpha1.OutcomeRefused, answer)
	}
	if err := p.writeStatus(ctx); err != nil {
		return err
	}
	return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, answer)
}

func (p *pass) stop(ctx context.Context, target *v1alpha1.Turn, by v1alpha1.Sender) error {
	if target.Status.Run == nil {
		return p.conclude(ctx, target, v1alpha1.OutcomeStopped, stoppedUnstarted(by))
	}
	err := kube.UpdateTurn(ctx, p.Client, target, func(status *v1alpha1.TurnStatus) {
		status.Stop = cmp.Or(status.Stop, &v1alpha1.Stop{By: by, At: metav1.NowMicro()})
	})
	if err != nil {
		return err
	}
	return p.instructPod(ctx)
}

func help() string {
	lines := []string{
		"Write to me and a coding agent answers. It works in this conversation's own workspace, and asks before it runs a command or changes a file.",
		"In a group, mention me or reply to me.",
		"",
	}
	for _, entry := range command.Menu {
		lines = append(lines, "/"+entry.Name+": "+entry.Description)
	}
	return strings.Join(lines, "\n")
}

// describe answers /status.
func (p *pass) describe() string {
	lines := []string{"State: " + p.activity()}
	if behind := p.queue.Behind(); behind > 0 {
		lines = append(lines, fmt.Sprintf("Queued: %d", behind))
	}
	if p.bridge != nil {
		resolved := p.settings()
		for _, setting := range command.Settings {
			lines = append(lines, describeSetting(resolved, setting))
		}
		lines = append(lines, "Session: "+cmp.Or(p.session(resolved.Value(command.Agent)), "none yet"))
	}
	return strings.Join(append(lines, "Conversation: "+p.conversation.Name), "\n")
}

func (p *pass) activity() string {
	switch current, held := p.queue.Current(), p.hold(); {
	case current != nil && current.PendingApproval() != nil:
		return "waiting for a decision on " + current.Status.Approval.Subject()
	case current != nil && current.Status.Run != nil:
		return "working for " + reply.Duration(time.Since(current.Status.Run.StartedAt.Time))
	case current != nil && current.Status.Waiting != nil:
		return "waiting. " + current.Status.Waiting.Message
	case held != nil:
		return "paused. " + held.Message
	case current != nil:
		return "starting"
	case p.link != nil:
		return "idle, with the agent ready"
	default:
		return "idle; the next message starts the agent"
	}
}
