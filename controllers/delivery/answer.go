package delivery

import (
	"cmp"
	"context"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/excerpt"
	"github.com/parley-operator/parley/bridge/markdown"
	"github.com/parley-operator/parley/bridge/reply"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/controllers/kube"
	"github.com/parley-operator/parley/controllers/settings"
)

// answerTimeout is how long an answer holds its pod and its queue while the chat cannot be reached.
const answerTimeout = 24 * time.Hour

// ending is what is left to say about a Turn, and what to record afterwards.
type ending struct {
	// render builds the message. It runs outside the view's lock, as a long answer takes time to parse.
	render func() markdown.Document
	result v1alpha1.Result
	// byEngine is true if the message is the same for every manager, so that the receipts apply to it.
	byEngine bool
	// footer counts the blocks at the end of the message that may be set smaller.
	footer   int
	replaces chat.Replaceable
}

var outcomes = map[wire.Completed_Outcome]v1alpha1.Outcome{
	wire.Completed_OUTCOME_ANSWERED:  v1alpha1.OutcomeAnswered,
	wire.Completed_OUTCOME_STOPPED:   v1alpha1.OutcomeStopped,
	wire.Completed_OUTCOME_TIMED_OUT: v1alpha1.OutcomeTimedOut,
}

// awaitEnd follows the Turn's run until there is an end to deliver. It returns nil if there is none.
func (c *courier) awaitEnd(ctx context.Context) *ending {
	changed := c.watch()
	var followed string
	for {
		turn := c.turn()
		if turn.Finished() {
			return nil
		}
		if end := read(c, endingOf); end != nil {
			return end
		}
		if run := turn.Status.Run; run != nil && run.Pod != followed {
			c.unfollow()
			followed = run.Pod
			c.unfollow = c.Pods.Follow(types.NamespacedName{Namespace: turn.Namespace, Name: run.Pod}, string(turn.UID), c)
		}
		if !changed.wait(ctx, time.Time{}) {
			return nil
		}
	}
}

func endingOf(v view) *ending {
	status := v.turn.Status
	if started, completed := v.run.Started, v.run.Completed; completed != nil && status.Run != nil {
		var stoppedBy string
		if status.Stop != nil {
			stoppedBy = kube.DisplayName(status.Stop.By)
		}
		why := reply.Ending(completed, stoppedBy, status.Run.Timeout.Value())
		collectedNothing := v.turn.Spec.Collect != "" && why == "" && completed.GetAnswer() == ""
		return &ending{
			render: func() markdown.Document {
				if collectedNothing {
					return nil
				}
				return reply.Final(started, completed, why)
			},
			result: resultOf(completed, why), byEngine: true, footer: min(1, len(started.GetResumeLine())),
		}
	}
	if status.Conclusion == nil {
		return nil
	}
	text, conclusion := v.run.Text(), *status.Conclusion
	end := &ending{result: v1alpha1.Result{Outcome: conclusion.Outcome}, render: func() markdown.Document {
		if conclusion.Message == "" {
			return nil
		}
		// What a lost pod had written is all that is left of its work.
		return append(markdown.Parse(text), reply.Plain(conclusion.Message)...)
	}}
	if conclusion.Outcome != v1alpha1.OutcomeAnswered {
		end.result.Message = conclusion.Message
	}
	return end
}

func resultOf(completed *wire.Completed, why string) v1alpha1.Result {
	result := v1alpha1.Result{Outcome: v1alpha1.OutcomeFailed, Message: why, Session: excerpt.Prefix(completed.GetSession(), 256)}
	if outcome, ok := outcomes[completed.GetOutcome()]; ok {
		result.Outcome = outcome
	}
	if usage := completed.GetUsage(); usage != nil {
		result.Usage = &v1alpha1.Usage{
			InputTokens: usage.GetInputTokens(), OutputTokens: usage.GetOutputTokens(),
			CacheReadTokens: usage.GetCacheReadTokens(), CacheWriteTokens: usage.GetCacheWriteTokens(),
			CostMicroUSD: usage.GetCostMicroUsd(),
		}
	}
	return result
}

// deliver sends the end of a Turn. The last part's receipt and the result are one write.
func (c *courier) deliver(ctx context.Context, end *ending) {
	sending, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	sent, err := c.sendParts(sending, end)
	if err != nil && ctx.Err() != nil {
		return
	}
	if err != nil {
		end.result.Undelivered = reply.Cause(err.Error())
	}
	if run, bridge := c.turn().Status.Run, c.bridge(ctx); end.result.Usage != nil && run != nil && bridge != nil {
		settings.Price(bridge, run, end.result.Usage)
	}
	end.result.FinishedAt = metav1.NowMicro()
	_ = c.record(ctx, func(status *v1alpha1.TurnStatus) { // It fails only if this courier is being ended.
		status.Receipts.Answer, status.Receipts.Uncertain, status.Receipts.NotBefore = sent, 0, nil
		status.Waiting, status.Result = nil, &end.result
	})
}

// sendParts sends the parts that have no receipt yet, and returns the ids of all that are in the chat.
func (c *courier) sendParts(ctx context.Context, end *ending) ([]string, error) {
	doc := end.render()
	if len(doc) == 0 {
		return nil, nil
	}
	receipts := c.turn().Status.Receipts
	sent, kind := receipts.Answer, "answer"
	if !end.byEngine {
		sent, kind = nil, "conclusion"
	}
	parts, err := c.out.split(ctx, doc)
	if err != nil {
		return sent, err
	}
	state := &attempts{uncertain: receipts.Uncertain}
	if receipts.NotBefore != nil {
		state.notBefore = receipts.NotBefore.Time
	}
	state.changed = func() { c.recordReceipts(ctx, sent, state) }

	var incomplete error
	for i := len(sent); i < len(parts); i++ {
		msg := end.dress(c.outgoing(kind, strconv.Itoa(i)), parts, i)
		id, err := c.out.send(ctx, msg, state)
		incomplete = cmp.Or(incomplete, err)
		if err != nil && hopeless(err) {
			// The platform may object to this part's content alone. Then the chat is told, and gets the rest.
			msg.Content, msg.Footer = reply.Plain("The platform refused a part of this answer: "+reply.Cause(err.Error())), 0
			msg.Key = c.outgoing("refused", strconv.Itoa(i)).Key
			id, err = c.out.send(ctx, msg, state)
		}
		if err != nil && state.uncertain < maxUncertain {
			return sent, err
		}
		sent, state.uncertain = append(sent[:i:i], id), 0
		if i < len(parts)-1 {
			c.recordReceipts(ctx, sent, state)
		}
	}
	return sent, incomplete
}

// dress gives a message one part of the ending. Only the first notifies, and only the last has the footer.
func (e *ending) dress(msg chat.Outgoing, parts []markdown.Document, i int) chat.Outgoing {
	msg.Content = parts[i]
	if i == 0 {
		msg.Replaces = e.replaces
	} else {
		msg.Silent, msg.ReplyTo = true, ""
	}
	if i == len(parts)-1 {
		msg.Footer = e.footer
	}
	return msg
}

func (c *courier) recordReceipts(ctx context.Context, sent []string, state *attempts) {
	_ = c.record(ctx, func(status *v1alpha1.TurnStatus) { // It fails only if this courier is being ended.
		status.Receipts.Answer, status.Receipts.Uncertain, status.Receipts.NotBefore = sent, state.uncertain, nil
		if state.notBefore.After(time.Now()) {
			status.Receipts.NotBefore = &metav1.MicroTime{Time: state.notBefore}
		}
	})
}
