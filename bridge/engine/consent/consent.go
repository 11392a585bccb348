// Package consent describes what a tool will do to the person who decides on it, alike for every engine.
//
// Details must hold everything that decides what the tool does, since a grant is made from them. Paths may be
// relative to the workspace.
package consent

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

// plainHost matches only URLs whose host every parser reads alike: no user, escape or backslash.
var plainHost = regexp.MustCompile(`^(?i:https?)://([a-zA-Z0-9.-]+(?::[0-9]+)?)(?:[/?#]|$)`)

// Command is a request to run a shell command. The command is shown first, and then the further details.
func (w Workspace) Command(tool, command string, further ...*wire.Detail) *wire.Approval {
	request := w.Other(tool, append([]*wire.Detail{{Label: "Command", Text: command, Language: "bash"}}, further...)...)
	request.Scope = "this exact command"
	return request
}

// Edit is a request to write, move or delete those files, which the details have to show. It counts as an edit
// only if all are ordinary files of the workspace.
func (w Workspace) Edit(tool string, paths []string, details ...*wire.Detail) *wire.Approval {
	request := w.Other(tool, slices.Concat(details, w.targets(paths...))...)
	if len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !w.ordinaryFile(path) }) {
		request.Effect = wire.Approval_EFFECT_EDIT
		request.Scope = "edits in the workspace, except to Git's and the agent's own files"
		request.Grant = grant("edits", w.Dir)
	}
	return request
}

// Read is a request to read or search a path, which the details have to show. For a search of the web it is empty.
func (w Workspace) Read(tool, path string, details ...*wire.Detail) *wire.Approval {
	request := w.Other(tool, slices.Concat(details, w.targets(path))...)
	request.Effect = wire.Approval_EFFECT_READ
	return request
}

// Fetch is a request to get a URL, which the details have to show.
func (w Workspace) Fetch(tool, url string, details ...*wire.Detail) *wire.Approval {
	request := w.Read(tool, "", details...)
	if match := plainHost.FindStringSubmatch(url); match != nil {
		host := strings.ToLower(match[1])
		request.Scope, request.Grant = "fetching from "+host, grant("host", host)
	}
	return request
}

// Other is a request for a tool that may do anything, such as one of an MCP server.
func (w Workspace) Other(tool string, details ...*wire.Detail) *wire.Approval {
	shown := []string{"exact", w.Dir, tool}
	for _, detail := range details {
		shown = append(shown, detail.GetLabel(), detail.GetText())
	}
	return &wire.Approval{Tool: tool, Details: details, Scope: "this exact call", Grant: grant(shown...)}
}

// targets shows where paths lead that go through a link.
func (w Workspace) targets(paths ...string) []*wire.Detail {
	var details []*wire.Detail
	for _, path := range paths {
		if target := Resolve(w.absolute(path)); path != "" && target != "" && target != w.absolute(path) {
			details = append(details, &wire.Detail{Label: "Resolves to", Text: strings.ToValidUTF8(target, "\uFFFD")})
		}
	}
	return details
}

// Refusal is what the model is told of a denial.
func Refusal(decision engine.Decision) string {
	return strings.TrimSpace("Permission was denied. " + decision.Reason)
}

func grant(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
