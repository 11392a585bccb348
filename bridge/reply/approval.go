package reply

import (
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/excerpt"
	"github.com/parley-operator/parley/bridge/markdown"
	"github.com/parley-operator/parley/bridge/wire"
)

const labelCharacters = 200

// Request shows exactly what a tool will do. It is the part of the message that stays after the decision.
func Request(approval *wire.Approval) markdown.Document {
	doc := markdown.Document{markdown.Paragraph(markdown.Bold("Allow "), markdown.Code(label(approval.GetTool())), markdown.Bold("?"))}
	for _, detail := range approval.GetDetails() {
		doc = append(doc, markdown.Line(markdown.Text(label(detail.GetLabel())+":")))
		block := markdown.CodeBlock(detail.GetLanguage(), markdown.Exact(detail.GetText()))
		if strings.TrimSpace(detail.GetText()) == "" {
			block = markdown.Line(markdown.Italic("(blank)"))
		}
		block.Tight = true
		doc = append(doc, block)
	}
	return doc
}

// Instructions says how to answer a request, and what each answer means.
func Instructions(approval *wire.Approval, timeout time.Duration) markdown.Block {
	text := "Or reply 1 to allow, 3 to deny, or with a reason to deny."
	if approval.GetScope() != "" {
		text = "For the session covers " + label(approval.GetScope()) +
			". You can also reply 1 to allow, 2 for the session, 3 to deny, or with a reason to deny."
	}
	return markdown.Paragraph(markdown.Italic(text + " Expires in " + Duration(timeout) + "."))
}

// ApprovalButtons decide a request of the Turn with that UID.
func ApprovalButtons(turn string, approval *wire.Approval) []chat.Button {
	button := func(label string, choice command.Choice) chat.Button {
		return chat.Button{Label: label, Data: command.Press{Choice: choice, Turn: turn, Approval: int32(approval.GetId())}.Data()}
	}
	buttons := []chat.Button{button("Allow", command.Allow)}
	if approval.GetScope() != "" {
		buttons = append(buttons, button("Allow for session", command.AllowForSession))
	}
	return append(buttons, button("Deny", command.Deny))
}

func label(text string) string { return markdown.Exact(excerpt.Line(text, labelCharacters)) }

// Duration writes a duration without its zero units: 10m, not 10m0s.
func Duration(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
