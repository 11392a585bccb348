package claude

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/parley-operator/parley/bridge/wire"
)

// plainHost matches only URLs whose host every parser reads alike: no user, escape or backslash.
var plainHost = regexp.MustCompile(`^(?i:https?)://([a-zA-Z0-9.-]+(?::[0-9]+)?)(?:[/?#]|$)`)

// approval describes a call to the person who decides on it.
func (w workspace) approval(name string, input toolInput) *wire.Approval {
	tool := knownTools[name]
	approval := &wire.Approval{Tool: name, Details: details(name, input)}
	subject, _ := input.text(tool.subject)

	if path, ok := input.path(); ok {
		if target := resolve(path); target != path && target != "" {
			approval.Details = append(approval.Details, &wire.Detail{Label: "Resolves to", Text: target})
		}
	}

	switch host := plainHost.FindStringSubmatch(subject); {
	case tool.kind == wire.Action_KIND_FILE_CHANGE && w.ordinaryFile(subject):
		approval.Scope = "edits in the workspace, except to Git's and the agent's own files"
		approval.Grant = grant("edits", w.dir)
	case name == "WebFetch" && host != nil:
		approval.Scope = "fetching from " + strings.ToLower(host[1])
		approval.Grant = grant("host", strings.ToLower(host[1]))
	default:
		approval.Scope = "this exact call"
		if name == "Bash" {
			approval.Scope = "this exact command"
		}
		shown := []string{"exact", w.dir, name}
		for _, detail := range approval.GetDetails() {
			shown = append(shown, detail.GetLabel(), detail.GetText())
		}
		approval.Grant = grant(shown...)
	}
	return approval
}

// path returns the file or directory that a call names.
func (in toolInput) path() (string, bool) {
	for _, name := range []string{"file_path", "notebook_path", "path"} {
		if path, ok := in.text(name); ok {
			return path, true
		}
	}
	return "", false
}

// details shows every field that has an effect.
func details(name string, input toolInput) []*wire.Detail {
	rest := maps.Clone(input)
	switch name {
	case "Bash":
		// It is only the model's claim about the command.
		delete(rest, "description")
	case "Edit":
		// The CLI fills in this default.
		if string(rest["replace_all"]) == "false" {
			delete(rest, "replace_all")
		}
	}

	var details []*wire.Detail
	for _, field := range knownTools[name].fields {
		if text, ok := input.text(field.name); ok {
			details = append(details, &wire.Detail{Label: field.label, Text: text, Language: field.language})
			delete(rest, field.name)
		}
	}
	switch {
	case len(details) == 0:
		details = append(details, jsonDetail("Input", rest))
	case len(rest) > 0:
		details = append(details, jsonDetail("Options", rest))
	}
	return details
}

func jsonDetail(label string, input toolInput) *wire.Detail {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(input) // It was decoded from JSON.
	return &wire.Detail{Label: label, Text: strings.ToValidUTF8(strings.TrimSpace(text.String()), "\uFFFD"), Language: "json"}
}

func grant(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "claude %q", parts)))
}
