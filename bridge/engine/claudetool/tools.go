// Package claudetool presents calls of Claude Code's tools, which most sse endpoints have too.
package claudetool

import (
	"strings"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// The tools that only speak to a person.
const (
	Ask  = "AskUserQuestion"
	Plan = "ExitPlanMode"
	Todo = "TodoWrite"
)

// tool says how to present a tool. The zero value serves for an unknown one.
type tool struct {
	kind wire.Action_Kind
	// subject is the field that titles an action.
	subject string
	// fields are shown to an approver under labels. Any others are shown as JSON.
	fields []consent.Field
}

var (
	fileField    = consent.Field{Name: "file_path", Label: "File"}
	searchFields = []consent.Field{{Name: "pattern", Label: "Pattern"}, {Name: "path", Label: "Path"}}
)

var knownTools = map[string]tool{
	"Agent": {wire.Action_KIND_SUBAGENT, "description", nil},
	"Bash":  {wire.Action_KIND_COMMAND, "command", nil},
	"Edit": {wire.Action_KIND_FILE_CHANGE, "file_path", []consent.Field{
		fileField, {Name: "old_string", Label: "Old text"}, {Name: "new_string", Label: "New text"},
	}},
	"Glob": {wire.Action_KIND_SEARCH, "pattern", searchFields},
	"Grep": {wire.Action_KIND_SEARCH, "pattern", searchFields},
	"NotebookEdit": {wire.Action_KIND_FILE_CHANGE, "notebook_path", []consent.Field{
		{Name: "notebook_path", Label: "File"}, {Name: "new_source", Label: "New source"},
	}},
	"Read":      {wire.Action_KIND_READ, "file_path", []consent.Field{fileField}},
	"Task":      {wire.Action_KIND_SUBAGENT, "description", nil},
	"WebFetch":  {wire.Action_KIND_READ, "url", []consent.Field{{Name: "url", Label: "URL"}, {Name: "prompt", Label: "Prompt"}}},
	"WebSearch": {wire.Action_KIND_SEARCH, "query", []consent.Field{{Name: "query", Label: "Query"}}},
	"Write":     {wire.Action_KIND_FILE_CHANGE, "file_path", []consent.Field{fileField, {Name: "content", Label: "Content"}}},
}

// Describe returns how a call shows as an action, if it does.
func Describe(name string, input consent.Input, dir string) (kind wire.Action_Kind, title string, shown bool) {
	tool := knownTools[name]
	title, _ = input.Text(tool.subject)
	if strings.HasSuffix(tool.subject, "_path") {
		title = strings.TrimPrefix(title, dir+"/")
	}
	if strings.TrimSpace(title) == "" {
		// An MCP tool is named mcp__server__tool.
		title = strings.Replace(strings.TrimPrefix(name, "mcp__"), "__", ": ", 1)
	}
	return tool.kind, title, name != Ask && name != Plan && name != Todo
}
