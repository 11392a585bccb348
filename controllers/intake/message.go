package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/access"
	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/reply"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/settings"
)

// Message implements bots.Inbox.
func (in *inbox) Message(ctx context.Context, msg chat.Message) (heard bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	o, err := in.origin(ctx, msg.Address, msg.Venue, msg.Sender)
	if err != nil {
		return false, err
	}
	thread := in.threadOf(o)
	msg.Addressed = msg.Addressed || msg.Address.Direct || thread.followsUp(msg) || in.continuesAlbum(ctx, o, msg)
	if o.verdict < access.Bind && msg.Addressed {
		in.turnAway(o, msg)
	}
	if o.verdict < access.Bind || !msg.Addressed && settings.Trigger(o.binding) != v1alpha1.TriggerAll {
		return msg.Addressed, thread.overhear(ctx, msg)
	}
	return true, in.take(ctx, o, thread, msg)
}

// take stores a listed user's message to the bot, or tells them why not.
func (in *inbox) take(ctx context.Context, o *origin, thread *followed, msg chat.Message) error {
	turn := in.turn(o, "message", msg.Address.Chat, msg.ID)
	turn.Spec.Source.Message = v1alpha1.ID(msg.ID)
	if !msg.SentAt.IsZero() {
		turn.Spec.Source.SentAt = &metav1.Time{Time: msg.SentAt}
	}
	if !in.withinRate(o) {
		limit := o.bridge.Spec.Limits.MessagesPerMinute
		return in.refuseUnlessStored(ctx, msg, turn, fmt.Sprintf(
			"You have sent more than %d messages in a minute, or %d in a day, so this one was not run. Send it again later.", limit, limit*dailyMinutes))
	}
	refused, err := in.interpret(ctx, o, msg, &turn.Spec)
	if err != nil {
		return err
	}
	queue, err := in.line(ctx, turn)
	if err != nil {
		return err
	}
	if refused = cmp.Or(refused, refusal(o, msg, turn, queue)); refused != "" {
		return in.refuseUnlessStored(ctx, msg, turn, refused)
	}
	audience := thread.quote(ctx, msg, &turn.Spec)
	if err := in.store(ctx, o, msg, turn); err != nil {
		return err
	}
	return thread.setAudience(ctx, turn.Spec.Source, audience)
}

// continuesAlbum reports whether a message is a further file for a prompt that has been taken. In a
// group, only one message of an album has the caption with the mention.
func (in *inbox) continuesAlbum(ctx context.Context, o *origin, msg chat.Message) bool {
	if msg.Album == "" {
		return false
	}
	taken, _ := in.lookup.TurnsFrom(ctx, o.place) // The cache fails only on shutdown.
	return taken.Find(func(t *v1alpha1.Turn) bool {
		return t.Spec.Album.String() == msg.Album && t.Spec.Source.Sender.ID.String() == msg.Sender.ID
	}) != nil
}

func (in *inbox) store(ctx context.Context, o *origin, msg chat.Message, turn *v1alpha1.Turn) error {
	var err error
	if o.binding == nil {
		o.binding, err = in.bind(ctx, o.place)
	}
	if err == nil {
		err = in.Client.Create(ctx, turn)
	}
	switch {
	case err == nil:
		in.touch(ctx, o.binding, chatName(msg))
	case apierrors.IsAlreadyExists(err):
	case apierrors.IsInvalid(err), apierrors.IsRequestEntityTooLargeError(err):
		// No retry can store it, and it would hold up every message behind it.
		in.refuse(msg, "This message could not be stored, so it was not run: "+reply.Cause(err.Error()))
	default:
		kube.Announce(in.Events, o.bridge, kube.State{Health: kube.Stalled, Reason: "CannotStoreMessages", Message: err.Error()})
		return fmt.Errorf("store a message: %w", err)
	}
	return nil
}

func chatName(msg chat.Message) string {
	if msg.Address.Direct {
		return cmp.Or(msg.ChatName, msg.Sender.Name, msg.Address.Chat)
	}
	return cmp.Or(msg.ChatName, msg.Address.Chat)
}

// refusal says why a listed user's message cannot be taken. It is empty if it can.
func refusal(o *origin, msg chat.Message, turn *v1alpha1.Turn, queue kube.Queue) string {
	limits := o.bridge.Spec.Limits
	length := utf8.RuneCountInString(turn.Spec.Prompt)
	switch age := time.Since(msg.SentAt); {
	case msg.Unsupported != "":
		return fmt.Sprintf("I cannot pass your %s on to the agent, so nothing was run. Send it as text.", msg.Unsupported)
	case len(msg.Files) > v1alpha1.MaxFiles:
		return fmt.Sprintf("This message has more than %d files, so it was not run. Send fewer at a time.", v1alpha1.MaxFiles)
	case slices.ContainsFunc(msg.Files, func(f chat.File) bool { return f.Size > int64(limits.FileMiB)<<20 }):
		return fmt.Sprintf("A file may have at most %d MiB, so nothing was run. Send a smaller one.", limits.FileMiB)
	case len(msg.Files) > 0 && turn.Spec.Prompt == "":
		return "A command takes no file, so nothing was done. Send them one at a time."
	case !kube.Waits(turn):
		return ""
	case o.binding != nil && o.binding.Spec.Suspend:
		return fmt.Sprintf("This chat is paused, so nothing was run: ChannelBinding %s is suspended.", o.binding.Name)
	case length > int(limits.PromptCharacters):
		return fmt.Sprintf("This message has %d characters and the limit is %d, so it was not run. Send a shorter one.", length, limits.PromptCharacters)
	case queue.Behind() >= int(limits.QueuedTurns):
		return fmt.Sprintf("The queue is full, at %d waiting, so this message was not run. Send it again later, or /stop the running turn.", limits.QueuedTurns)
	case !msg.SentAt.IsZero() && age > limits.MessageAge.Value():
		return fmt.Sprintf("This message reached me %s late, so I did not run it. Do you still want it? If so, send it again.", reply.Duration(age))
	default:
		return ""
	}
}
