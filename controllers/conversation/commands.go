package conversation

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/reply"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/settings"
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
	target := p.queue.Named(turn.Spec.Command.Target)
	if target != nil && target.Open() {
		if err := p.stop(ctx, target, turn.Spec.Source.Sender); err != nil {
			return err
		}
	}
	var answer string
	switch turn.Spec.Command.Name {
	case command.New:
		// The rest of it waits in the queue, so that no earlier run can write its session back.
		return nil
	case command.Stop:
		// A turn that was stopped says so itself.
		if target == nil && turn.Spec.Source.Message != "" {
			answer = "Nothing is running."
		}
	case command.Status:
		answer = p.describe()
	default:
		answer = help()
	}
	return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, answer)
}

func (p *pass) stop(ctx context.Context, target *v1alpha1.Turn, by v1alpha1.Sender) error {
	if target.Status.Run == nil {
		return p.conclude(ctx, target, v1alpha1.OutcomeStopped, "Stopped by "+kube.DisplayName(by)+" before it started.")
	}
	err := kube.UpdateTurn(ctx, p.Client, target, func(status *v1alpha1.TurnStatus) {
		status.Stop = cmp.Or(status.Stop, &v1alpha1.Stop{By: by, At: metav1.NowMicro()})
	})
	if err != nil {
		return err
	}
	return p.instructPod(ctx)
}

// startAfresh serves /new at the head of the queue. The epoch is stored before the reply promises it.
func (p *pass) startAfresh(ctx context.Context, turn *v1alpha1.Turn) error {
	status := &p.conversation.Status
	status.Epoch, status.Sessions, status.Grants = turn.Name, nil, nil
	if err := p.writeStatus(ctx); err != nil {
		return err
	}
	return p.conclude(ctx, turn, v1alpha1.OutcomeAnswered, "New session. The agent has forgotten what was said; the files are still there.")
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
		resolved := settings.Resolve(p.bridge, p.binding)
		model := string(resolved.Model.Source)
		if resolved.Model.Value != "" {
			model = fmt.Sprintf("%s, from %s", resolved.Model.Value, resolved.Model.Source)
		}
		lines = append(lines,
			fmt.Sprintf("Engine: %s, from %s", resolved.Engine.Value, resolved.Engine.Source),
			"Model: "+model,
			"Session: "+cmp.Or(p.session(resolved.Engine.Value), "none yet"))
	}
	return strings.Join(append(lines, "Conversation: "+p.conversation.Name), "\n")
}

func (p *pass) activity() string {
	switch current, held := p.queue.Current(), p.hold(); {
	case current != nil && current.PendingApproval() != nil:
		return "waiting for approval of " + current.Status.Approval.Tool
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
