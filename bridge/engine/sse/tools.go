package sse

import (
	"cmp"
	"strings"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// Most servers wrap Claude Code, so its names for tools have a meaning here. These speak to the user, and do nothing else.
const (
	todoTool = "TodoWrite"
	askTool  = "AskUserQuestion"
	planTool = "ExitPlanMode"
)

// tools holds each known tool's kind, and the field of its input that says what it works on.
var tools = map[string]struct {
	kind    wire.Action_Kind
	subject string
}{
	"Bash":      {wire.Action_KIND_COMMAND, "command"},
	"Edit":      {wire.Action_KIND_FILE_CHANGE, "file_path"},
	"Write":     {wire.Action_KIND_FILE_CHANGE, "file_path"},
	"Read":      {wire.Action_KIND_READ, "file_path"},
	"WebFetch":  {wire.Action_KIND_READ, "url"},
	"Glob":      {wire.Action_KIND_SEARCH, "pattern"},
	"Grep":      {wire.Action_KIND_SEARCH, "pattern"},
	"WebSearch": {wire.Action_KIND_SEARCH, "query"},
	"Agent":     {wire.Action_KIND_SUBAGENT, "description"},
	"Task":      {wire.Action_KIND_SUBAGENT, "description"},
}

var labels = []consent.Field{
	{Name: "file_path", Label: "File"}, {Name: "url", Label: "URL"}, {Name: "content", Label: "Content"},
	{Name: "old_string", Label: "Old text"}, {Name: "new_string", Label: "New text"},
}

// describe returns how a call shows as an action, if it does.
func describe(c *call, dir string) (kind wire.Action_Kind, title string, shown bool) {
	tool := tools[c.tool]
	title, _ = c.input.Text(tool.subject)
	if tool.subject == "file_path" {
		title = strings.TrimPrefix(title, dir+"/")
	}
	return tool.kind, cmp.Or(title, c.tool), c.tool != todoTool && c.tool != askTool && c.tool != planTool
}

// approval describes a call to the person who decides on it.
func (a asker) approval(c *call) *wire.Approval {
	tool, details := tools[c.tool], c.input.Details(labels...)
	subject, hasSubject := c.input.Text(tool.subject)
	switch {
	case !hasSubject:
	case tool.kind == wire.Action_KIND_COMMAND:
		return a.workspace.Command(c.tool, subject, c.input.Without("command", "description").Options()...)
	// Where a path leads on another machine cannot be checked, so no edit there counts as harmless.
	case tool.kind == wire.Action_KIND_FILE_CHANGE && !a.remote:
		return a.workspace.Edit(c.tool, []string{subject}, details...)
	case tool.subject == "url":
		return a.workspace.Fetch(c.tool, subject, details...)
	case tool.kind == wire.Action_KIND_READ:
		return a.workspace.Read(c.tool, subject, details...)
	case tool.kind == wire.Action_KIND_SEARCH:
		return a.workspace.Read(c.tool, "", details...)
	}
	return a.workspace.Other(c.tool, details...)
}
