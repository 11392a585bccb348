package intake

import (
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
	noticeDecided  = "This request has already been decided."
	noticeStopping = "This turn is already being stopped."
	noticeEnded    = "This button belongs to a turn that has ended, or to another chat."
)

var clickNotices = map[command.Choice]string{
	command.Allow:           "Allowed.",
	command.AllowForSession: "Allowed for this session.",
	command.Deny:            "Denied.",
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

	// All buttons of one request share a name, so the first press is the only one that is stored.
	turn, queue, err := in.turn(ctx, o, "press", press.Turn, fmt.Sprint(press.Approval))
	if err != nil {
		return "", err
	}
	// Looking only in this place's queue is what refuses a press from another chat.
	target := queue.Find(func(t *v1alpha1.Turn) bool { return string(t.UID) == press.Turn && t.Open() })
	if target == nil {
		return noticeEnded, nil
	}
	repeated := noticeStopping
	if press.Choice == command.StopTurn {
		turn.Spec.Command = &v1alpha1.Command{Name: command.Stop, Target: target.Name}
	} else if notice := undecidable(target, press.Approval); notice != "" {
		return notice, nil
	} else {
		turn.Spec.Decision, repeated = decision(target, press.Approval, press.Choice), noticeDecided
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
