package opencode

import (
	"strings"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// planTool is the plug-in's. OpenCode's own is experimental, and needs a file to be written.
const planTool = "propose_plan"

// tool says how to present one of OpenCode's tools. The zero value serves for an unknown one.
type tool struct {
	kind wire.Action_Kind
	// subject is the field that titles an action.
	subject string
	// path is the field that names a file or directory.
	path string
	// fields are shown to an approver under labels. Any others are shown as JSON.
	fields []consent.Field
	// unseen is set for a tool that is no action, and free for one that needs no approval.
	unseen, free bool
}

var (
	fileField    = consent.Field{Name: "filePath", Label: "File"}
	searchFields = []consent.Field{{Name: "pattern", Label: "Pattern"}, {Name: "path", Label: "Path"}}
)

var knownTools = map[string]tool{
	"bash": {kind: wire.Action_KIND_COMMAND, subject: "command", path: "workdir"},
	"edit": {kind: wire.Action_KIND_FILE_CHANGE, subject: "filePath", path: "filePath", fields: []consent.Field{
		fileField, {Name: "oldString", Label: "Old text"}, {Name: "newString", Label: "New text"},
	}},
	"write": {kind: wire.Action_KIND_FILE_CHANGE, subject: "filePath", path: "filePath", fields: []consent.Field{
		fileField, {Name: "content", Label: "Content"},
	}},
	"apply_patch": {kind: wire.Action_KIND_FILE_CHANGE, subject: patchField, fields: []consent.Field{
		{Name: patchField, Label: "Patch", Language: "diff"},
	}},
	"read":     {kind: wire.Action_KIND_READ, subject: "filePath", path: "filePath", fields: []consent.Field{fileField}},
	"glob":     {kind: wire.Action_KIND_SEARCH, subject: "pattern", path: "path", fields: searchFields},
	"grep":     {kind: wire.Action_KIND_SEARCH, subject: "pattern", path: "path", fields: searchFields},
	"webfetch": {kind: wire.Action_KIND_READ, subject: "url", fields: []consent.Field{{Name: "url", Label: "URL"}}},
	"task":     {kind: wire.Action_KIND_SUBAGENT, subject: "description", free: true},

	"todowrite": {unseen: true, free: true},
	"question":  {unseen: true, free: true},
	// OpenCode puts this in place of a malformed call, to tell the model so.
	"invalid": {unseen: true, free: true},
	planTool:  {unseen: true},
}

func (t tool) title(name string, input consent.Input, dir string) string {
	title, _ := input.Text(t.subject)
	switch t.subject {
	case t.path:
		title = strings.TrimPrefix(title, dir+"/")
	case patchField:
		_, paths := anchorPatch(title, dir)
		title = strings.ReplaceAll(strings.Join(paths, ", "), dir+"/", "")
	}
	if strings.TrimSpace(title) == "" {
		return name
	}
	return title
}
