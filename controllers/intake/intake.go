// Package intake is the way in: it authorizes what a bot receives and stores it as a Turn, after which
// the adapter acknowledges it. What it refuses is never stored.
package intake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/recorder"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/access"
	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/excerpt"
	"github.com/parley-operator/parley/bridge/pace"
	"github.com/parley-operator/parley/controllers/bots"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/settings"
)

// +kubebuilder:rbac:groups=parley.dev,resources=turns,verbs=get;create
// +kubebuilder:rbac:groups=parley.dev,resources=channelbindings,verbs=create
// +kubebuilder:rbac:groups=parley.dev,resources=conversations,verbs=patch

const (
	// storeTimeout turns a stalled API server into a retry.
	storeTimeout   = 15 * time.Second
	nameCharacters = 128
	// dailyMinutes is for how many minutes a day a user can send at the full rate.
	dailyMinutes = 40
)

// Intake holds what all bots' inboxes share.
type Intake struct {
	Client client.Client
	// Live finds finished Turns, which the cache leaves out.
	Live   client.Reader
	Events recorder.EventRecorder
	// Notify sends a short reply that is not stored.
	Notify func(bot bots.Key, to chat.Address, replyTo, text string)
}

// Inbox returns the way in for one bot.
func (i *Intake) Inbox(bot *bots.Bot) bots.Inbox {
	return &inbox{
		Intake: i, bot: bot, strangers: pace.New(), users: pace.New(),
		lookup: kube.Lookup{Reader: i.Client, Namespace: bot.Key.Bridge.Namespace},
	}
}

type inbox struct {
	*Intake
	bot    *bots.Bot
	lookup kube.Lookup
	// Strangers have their own buckets, so that a crowd of them cannot evict those of listed users.
	strangers, users *pace.Pacer
}

// origin is where an event comes from, with the objects that govern that place.
type origin struct {
	address  chat.Address
	sender   chat.User
	place    v1alpha1.Place
	bridge   *v1alpha1.Bridge
	platform *v1alpha1.Platform
	binding  *v1alpha1.ChannelBinding
	// conversation has only its name if it does not exist yet.
	conversation *v1alpha1.Conversation
	verdict      access.Verdict
}

func (in *inbox) place(address chat.Address) v1alpha1.Place {
	return v1alpha1.Place{
		Bridge: in.bot.Key.Bridge.Name, Platform: in.bot.Key.Platform,
		Chat: v1alpha1.ID(address.Chat), Thread: v1alpha1.ID(address.Thread),
	}
}

// origin fails if the bot is about to be stopped, which leaves the event for its successor.
func (in *inbox) origin(ctx context.Context, address chat.Address, venue chat.Venue, sender chat.User) (*origin, error) {
	o := &origin{address: address, sender: sender, place: in.place(address), bridge: &v1alpha1.Bridge{}}
	if err := in.Client.Get(ctx, in.bot.Key.Bridge, o.bridge); err != nil {
		return nil, err
	}
	o.platform = o.bridge.Platform(in.bot.Key.Platform)
	if o.platform == nil || settings.Suspender(o.bridge, o.platform, nil) != "" {
		return nil, fmt.Errorf("platform %s is being stopped", in.bot.Key.Platform)
	}
	var err error
	if o.binding, err = in.lookup.Binding(ctx, o.place); err != nil {
		return nil, err
	}
	if o.conversation, err = in.lookup.Conversation(ctx, o.place); err != nil {
		return nil, err
	}
	o.verdict = settings.Access(o.platform, o.binding).Check(sender, address, venue)
	return o, nil
}

// turn returns a Turn from this origin that still lacks its content and its place in a queue. The
// identity makes its name, so that storing the same thing twice fails.
func (in *inbox) turn(o *origin, identity ...string) *v1alpha1.Turn {
	turn := &v1alpha1.Turn{}
	turn.Namespace, turn.Name = o.bridge.Namespace, kube.Digest(append([]string{in.bot.Identity.ID}, identity...)...)
	turn.Labels = kube.Labels(o.bridge.Name)
	turn.Spec.Conversation = o.conversation.Name
	turn.Spec.Source = v1alpha1.Source{
		Place: o.place, Aside: v1alpha1.ID(o.address.Aside), Direct: o.address.Direct,
		Sender: v1alpha1.Sender{ID: v1alpha1.ID(o.sender.ID), Name: excerpt.Line(o.sender.Name, nameCharacters)},
	}
	return turn
}

// line puts a Turn at the end of its Conversation's queue, which it returns as it was.
func (in *inbox) line(ctx context.Context, turn *v1alpha1.Turn) (kube.Queue, error) {
	queue, err := in.lookup.Queue(ctx, turn.Spec.Conversation)
	turn.Labels[v1alpha1.LabelConversation] = turn.Spec.Conversation
	turn.Spec.ReceivedAt.Time = time.Now()
	// The order must hold even if this manager's clock is behind the last one's.
	if last := len(queue) - 1; last >= 0 {
		if next := queue[last].Spec.ReceivedAt.Add(time.Microsecond); next.After(turn.Spec.ReceivedAt.Time) {
			turn.Spec.ReceivedAt.Time = next
		}
	}
	return queue, err
}

// visible returns the Turns that people at an origin can stop or answer: their Conversation's, and those
// that a resume line has sent from there to another.
func (in *inbox) visible(ctx context.Context, o *origin) (kube.Queue, error) {
	own, err := in.lookup.Queue(ctx, o.conversation.Name)
	if err != nil {
		return nil, err
	}
	sent, err := in.lookup.TurnsFrom(ctx, o.place)
	return append(own, slices.DeleteFunc(sent, func(t *v1alpha1.Turn) bool { return t.Spec.Conversation == o.conversation.Name })...), err
}

// withinRate counts one message or click against its sender's allowance. The daily part bounds the Turns
// that are kept for dedup.
func (in *inbox) withinRate(o *origin) bool {
	limit := int(o.bridge.Spec.Limits.MessagesPerMinute)
	budget := func(count int, per time.Duration) chat.Budget {
		return chat.Budget{Key: fmt.Sprint(count, " ", per, " ", o.sender.ID), Every: per / time.Duration(count), Burst: count}
	}
	return in.users.Allow(budget(limit, time.Minute), budget(limit*dailyMinutes, 24*time.Hour))
}
