package model

import (
	"slices"
	"strings"
)

// history digests a conversation, given in order, into a Request.
type history struct {
	Request
	system []string
	toolOf map[string]string
}

func newHistory(request Request) *history {
	return &history{Request: request, toolOf: map[string]string{}}
}

func (h *history) message(role string, content content) {
	for _, text := range content.texts() {
		switch {
		case text == "":
		case role == "assistant":
			h.Said = append(h.Said, text)
		case role != "user" || addedByEngine(text):
			h.system = append(h.system, text)
		default:
			h.nextPrompt(text)
		}
	}
	h.Images = append(h.Images, content.images()...)
}

func (h *history) nextPrompt(text string) {
	if h.Prompt != "" {
		// Claude Code joins an unanswered prompt to the next with a newline.
		h.Earlier = append(h.Earlier, strings.TrimSuffix(h.Prompt, "\n"))
	}
	h.Prompt, h.Results, h.Images = text, nil, nil
}

func (h *history) call(id, tool string) { h.toolOf[id] = tool }

func (h *history) result(id, text string, failed bool) {
	h.Results = append(h.Results, Result{Tool: h.toolOf[id], Text: text, Failed: failed})
}

func (h *history) digest() Request {
	h.System = strings.Join(h.system, "\n\n")
	return h.Request
}

// remarks begin the texts that engines write in a user's role.
var remarks = []string{
	"<system-reminder>", "[Request interrupted by user", "Continue from where you left off.",
	"Your response above was cut off mid-stream.",
	"<environment_context>", "<turn_aborted>", "<subagent_notification>", "<image", "[Image: source: ", "</image>", "# AGENTS.md instructions",
}

func addedByEngine(text string) bool {
	return slices.ContainsFunc(remarks, func(remark string) bool { return strings.HasPrefix(text, remark) })
}
