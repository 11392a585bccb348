package claude

import (
	"strings"

	"github.com/parley-operator/parley/bridge/wire"
)

const maxTitleRunes = 200

// tool says how to present one of the CLI's tools. The zero value serves for an unknown one.
type tool struct {
	kind wire.Action_Kind
	// subject is the field that titles an action.
	subject string
	// fields are shown to an approver under labels. Any others are shown as JSON.
	fields []field
}

type field struct{ name, label, language string }

var (
	fileField    = field{name: "file_path", label: "File"}
	searchFields = []field{{name: "pattern", label: "Pattern"}, {name: "path", label: "Path"}}
)

var knownTools = map[string]tool{
	"Agent": {wire.Action_KIND_SUBAGENT, "description", nil},
	"Bash":  {wire.Action_KIND_COMMAND, "command", []field{{"command", "Command", "bash"}}},
	"Edit": {wire.Action_KIND_FILE_CHANGE, "file_path", []field{
		fileField, {name: "old_string", label: "Old text"}, {name: "new_string", label: "New text"},
	}},
	"Glob": {wire.Action_KIND_SEARCH, "pattern", searchFields},
	"Grep": {wire.Action_KIND_SEARCH, "pattern", searchFields},
	"NotebookEdit": {wire.Action_KIND_FILE_CHANGE, "notebook_path", []field{
		{name: "notebook_path", label: "File"}, {name: "new_source", label: "New source"},
	}},
	"Read":      {wire.Action_KIND_READ, "file_path", []field{fileField}},
	"WebFetch":  {wire.Action_KIND_READ, "url", []field{{name: "url", label: "URL"}, {name: "prompt", label: "Prompt"}}},
	"WebSearch": {wire.Action_KIND_SEARCH, "query", []field{{name: "query", label: "Query"}}},
	"Write":     {wire.Action_KIND_FILE_CHANGE, "file_path", []field{fileField, {name: "content", label: "Content"}}},
}

func describeAction(call block, dir string) *wire.Action {
	tool := knownTools[call.Name]
	title, _ := call.Input.text(tool.subject)
	if strings.HasSuffix(tool.subject, "_path") {
		title = strings.TrimPrefix(title, dir+"/")
	}
	if strings.TrimSpace(title) == "" {
		title = call.Name
	}
	if runes := []rune(title); len(runes) > maxTitleRunes {
		title = string(runes[:maxTitleRunes-1]) + "…"
	}
	return &wire.Action{Id: call.ID, Kind: tool.kind, Title: title}
}
