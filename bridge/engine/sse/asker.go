package sse

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// resolution is a decision, as Claude-to-IM's PermissionResolution has it.
type resolution struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitempty"`
	// Updates never has a request's suggestions. The runner remembers what is allowed for the session, and a server
	// that stopped asking would escape a later change of mode.
	Updates []modeUpdate `json:"updatedPermissions,omitempty"`
}

type modeUpdate struct {
	Type        string `json:"type"`
	Mode        string `json:"mode"`
	Destination string `json:"destination"`
}

// The behaviors.
const (
	allow = "allow"
	deny  = "deny"
)

// asker puts permission requests to the host.
type asker struct {
	host      engine.Host
	workspace consent.Workspace
	// remote is set if the server runs outside the agent's container.
	remote bool
}

func (a asker) resolve(ctx context.Context, request *call) resolution {
	plan, _ := request.input.Text("plan")
	switch request.tool {
	case askTool:
		// A resolution has no other room for an answer.
		return resolution{Behavior: deny, Message: a.ask(ctx, request.input["questions"])}
	case planTool:
		decision := a.host.Propose(ctx, cmp.Or(strings.TrimSpace(plan), "The plan is in the answer above."))
		if !decision.Allow {
			return resolution{Behavior: deny, Message: strings.TrimSpace("The plan was not approved. " + decision.Reason)}
		}
		return resolution{Behavior: allow, Updates: []modeUpdate{{Type: "setMode", Mode: "default", Destination: "session"}}}
	}
	if decision := a.host.Approve(ctx, a.approval(request)); !decision.Allow {
		return resolution{Behavior: deny, Message: consent.Refusal(decision)}
	}
	return resolution{Behavior: allow}
}

// ask returns the answers as a text for the model.
func (a asker) ask(ctx context.Context, raw json.RawMessage) string {
	var questions []struct {
		Question    string
		MultiSelect bool
		Options     []*wire.Option
	}
	_ = json.Unmarshal(raw, &questions) // Without questions there is no answer.
	var answers []string
	for _, q := range questions {
		answer := a.host.Ask(ctx, &wire.Question{Text: q.Question, Options: q.Options, Multiple: q.MultiSelect}).String()
		if answer == "" {
			break
		}
		answers = append(answers, fmt.Sprintf("The user answered %q with: %s", q.Question, answer))
	}
	return cmp.Or(strings.Join(answers, "\n"), "The user did not answer.")
}
