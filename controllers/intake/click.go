package intake

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/access"
	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/command"
)

const (
	noticeDecided = "This request has already been decided."
	noticeEnded   = "This button belongs to a turn that has ended, or to another chat."
)

var clickNotices = map[command.Choice]string{
	command.Allow:           "Allowed.",
	command.AllowForSession: "Allowed for this session.",
	command.Deny:            "Denied.",
	command.Pick:            "Answered.",
	command.SteerTurn:       "Offered to the running turn. If it cannot take it, the message keeps its place.",
	command.StopTurn:        "Stopping.",
}

// Click implements bots.Inbox.
func (in *inbox) Click(ctx context.Context, click chat.Click) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	press, ok := command.ParsePress(click.Data)
	if !ok {
		return noticeEnded, nil
	}
	o, err := in.origin(ctx, click.Address, click.Venue, click.Sender)
	switch {
	case err != nil:
		return "", err
	case o.verdict < access.Bind:
		return "You are not allowed to do that here.", nil
	case !in.withinRate(o):
		return "Too many presses. Try again shortly.", nil
	}

	// Looking only among this place's Turns is what refuses a press from another chat.
	visible, err := in.visible(ctx, o)
	if err != nil {
		return "", err
	}
	target := visible.Find(func(t *v1alpha1.Turn) bool { return string(t.UID) == press.Turn && t.Open() })
	if target == nil {
		return noticeEnded, nil
	}
	turn, repeated := in.pressed(o, press, target, visible.Running())
	if notice := undecidable(target, press.Approval); turn.Spec.Decision != nil && notice != "" {
		return notice, nil
	}
	turn.Spec.Conversation = target.Spec.Conversation
	if _, err := in.line(ctx, turn); err != nil {
		return "", err
	}

	switch err := in.Client.Create(ctx, turn); {
	case apierrors.IsAlreadyExists(err):
		return repeated, nil
	case err != nil:
		return "", fmt.Errorf("store a press: %w", err)
	default:
		return clickNotices[press.Choice], nil
	}
}

// pressed returns the Turn for a press, and the notice if that exists already. All buttons of one request
// share a name, so the first press is the only one that is stored.
func (in *inbox) pressed(o *origin, press command.Press, target, running *v1alpha1.Turn) (*v1alpha1.Turn, string) {
	switch press.Choice {
	case command.StopTurn:
		turn := in.turn(o, "stop", press.Turn)
		turn.Spec.Command = &v1alpha1.Command{Name: command.Stop, Target: target.Name}
		return turn, "This turn is already being stopped."
	case command.SteerTurn:
		turn := in.turn(o, "steer", press.Turn, cmp.Or(running, target).Name)
		turn.Spec.Command = &v1alpha1.Command{Name: command.Steer, Target: target.Name}
		return turn, "The running turn has been offered this message already."
	default:
		turn := in.turn(o, "decide", press.Turn, fmt.Sprint(press.Approval))
		turn.Spec.Decision = &v1alpha1.Decision{Target: target.Name, Ruling: v1alpha1.Ruling{Approval: press.Approval, Verdict: verdicts[press.Choice]}}
		if press.Choice == command.Pick {
			turn.Spec.Decision.Reason = fmt.Sprint(press.Option)
		}
		return turn, noticeDecided
	}
}

// undecidable says why a request cannot be decided. It is empty if it can.
func undecidable(target *v1alpha1.Turn, number int32) string {
	const expired = "This request has expired."
	pending, decided := target.PendingApproval(), target.Status.DecisionOn(number)
	switch {
	case decided != nil && decided.Verdict == v1alpha1.VerdictExpired:
		return expired
	case decided != nil:
		return noticeDecided
	case pending == nil || pending.Number != number:
		return "This request waits no more."
	case time.Now().After(pending.ExpiresAt.Time):
		return expired
	default:
		return ""
	}
}
