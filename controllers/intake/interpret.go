package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/excerpt"
)

const argumentCharacters = 256

// interpret makes a message a command, a decision or a prompt, or says why it can be none. The first two
// are tied to their target now, so that they cannot hit whatever runs when they are served.
func (in *inbox) interpret(ctx context.Context, o *origin, msg chat.Message, spec *v1alpha1.TurnSpec) (refused string, err error) {
	visible, err := in.visible(ctx, o)
	if err != nil {
		return "", err
	}
	name, argument := command.Parse(msg.Text)
	if blank := strings.TrimSpace(msg.Text) == ""; blank && len(msg.Files) > 0 {
		msg.Text = v1alpha1.NoCaption
	} else if blank {
		name = command.Help
	}
	if name != "" {
		return order(spec, name, argument, visible.Current()), nil
	}
	// A request is shown only where its prompt came from, which a resume line can make another thread.
	asking := visible.Find(func(t *v1alpha1.Turn) bool {
		return t.PendingApproval() != nil && t.Spec.Source.Thread == o.place.Thread
	})
	if asking != nil && len(msg.Files) == 0 {
		if ruling, ok := answer(asking.Status.Approval, msg); ok {
			spec.Conversation, spec.Decision = asking.Spec.Conversation, &v1alpha1.Decision{Target: asking.Name, Ruling: ruling}
			if msg.ReplyTo != asking.Spec.Source.Aside.String() {
				spec.Decision.RepliesTo = v1alpha1.ID(msg.ReplyTo)
			}
			if utf8.RuneCountInString(ruling.Reason) > v1alpha1.MaxReasonCharacters {
				refused = fmt.Sprintf("An answer has at most %d characters, so this had no effect. Send a shorter one.", v1alpha1.MaxReasonCharacters)
			}
			return refused, nil
		}
	}
	spec.Prompt, spec.Album = msg.Text, v1alpha1.ID(msg.Album)
	for _, file := range msg.Files {
		spec.Files = append(spec.Files, v1alpha1.File{Ref: file.Ref, Name: excerpt.Prefix(file.Name, 256)})
	}
	return in.findSession(ctx, o, msg, spec)
}

func order(spec *v1alpha1.TurnSpec, name, argument string, current *v1alpha1.Turn) (refused string) {
	spec.Command = &v1alpha1.Command{Name: name}
	switch {
	case slices.Contains(command.Settings, name):
		spec.Command.Argument = excerpt.Of(argument, argumentCharacters)
	case name == command.New && argument != "":
		return "/new takes nothing after it, so nothing was done. Send it alone, and then your message."
	case current != nil && name == command.Stop:
		spec.Conversation, spec.Command.Target = current.Spec.Conversation, current.Name
	case current != nil && name == command.New && current.Spec.Conversation == spec.Conversation:
		spec.Command.Target = current.Name
	}
	return ""
}

var verdicts = map[command.Choice]v1alpha1.Verdict{
	command.Allow:           v1alpha1.VerdictAllow,
	command.AllowForSession: v1alpha1.VerdictAllowForSession,
	command.Deny:            v1alpha1.VerdictDeny,
	command.Pick:            v1alpha1.VerdictAnswer,
}

// answer reads a message as the answer to a request. Only a tool's request lets other text pass as a prompt.
func answer(request *v1alpha1.Approval, msg chat.Message) (v1alpha1.Ruling, bool) {
	choice, reason, ok := command.Pick, strings.TrimSpace(msg.Text), true
	switch request.Kind {
	case v1alpha1.RequestTool:
		choice, reason, ok = command.ParseAnswer(msg.Text, msg.ReplyTo != "" && msg.ReplyTo == request.Message)
	case v1alpha1.RequestPlan:
		choice, reason = command.ParsePlanAnswer(msg.Text)
	case v1alpha1.RequestQuestion:
	}
	return v1alpha1.Ruling{Approval: request.Number, Verdict: verdicts[choice], Reason: reason}, ok
}
