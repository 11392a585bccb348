package claudetool

import (
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// Approval describes a call to the person who decides on it.
func Approval(w consent.Workspace, name string, input consent.Input) *wire.Approval {
	tool := knownTools[name]
	subject, hasSubject := input.Text(tool.subject)
	// The CLI fills in this default.
	if name == "Edit" && string(input["replace_all"]) == "false" {
		input = input.Without("replace_all")
	}
	details := input.Details(tool.fields...)

	switch {
	case !hasSubject:
	case tool.kind == wire.Action_KIND_COMMAND:
		// The description is only the model's claim about the command.
		return w.Command(name, subject, input.Without("command", "description").Options()...)
	case tool.kind == wire.Action_KIND_FILE_CHANGE:
		return w.Edit(name, []string{subject}, details...)
	case name == "WebFetch":
		return w.Fetch(name, subject, details...)
	case tool.kind == wire.Action_KIND_READ:
		return w.Read(name, subject, details...)
	case tool.kind == wire.Action_KIND_SEARCH:
		path, _ := input.Text("path")
		return w.Read(name, path, details...)
	}
	return w.Other(name, details...)
}
