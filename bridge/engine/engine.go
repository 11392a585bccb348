// Package engine is the contract between the runner and a coding agent's CLI.
package engine

import (
	"context"

	"github.com/go-logr/logr"

	"github.com/parley-operator/parley/bridge/wire"
)

// Registry holds the engines that a runner knows, by name.
type Registry map[string]Factory

// Factory builds an engine without starting its process.
type Factory func(Config) Engine

// Config is fixed for an engine's life. The runner builds another engine when it changes.
type Config struct {
	// Dir is the working directory.
	Dir string
	// Home is a directory on the conversation's volume, where the CLI keeps its sessions.
	Home string
	// Env is the whole environment to start from. The engine sets HOME and its own variables over it.
	Env []string
	// Provider is the broker's address for the model. Any key is accepted there, and replaced.
	Provider *wire.ProviderEndpoint
	// Model is empty for the engine's own default.
	Model        string
	SystemPrompt string
	// Session is the session to resume. Empty starts a new one.
	Session string
	Log     logr.Logger
}

// Engine is one session of a CLI, kept running between turns. If the process dies, the next turn
// starts another on the same session. Methods are called one at a time.
type Engine interface {
	// Prepare starts the process ahead of a turn, without calling the model.
	Prepare(ctx context.Context) error

	// Run runs one turn and returns its end, with the session that it gave to Host.Started. Cancelling
	// ctx stops the turn promptly, with every process that it started, and the outcome is then stopped.
	// Neither an error nor a stop drops the session.
	Run(ctx context.Context, prompt Prompt, host Host) *wire.Completed

	// Close ends the process and its descendants, and returns when they are gone.
	Close()
}

// Prompt is what a user asks. Its text is never read as a flag, command or file reference.
type Prompt struct {
	Text string
}

// Host takes a run's events. It is safe for concurrent use, and is not called after Run returns.
type Host interface {
	// Started is called exactly once, before the others, as soon as the session is known or cannot be.
	Started(started *wire.Started)
	Text(delta string)
	Action(action *wire.Action)
	Todos(todos *wire.Todos)
	Notice(text string)

	// Approve waits for a decision on a tool. The host sets the request's id. Cancelling ctx withdraws
	// the request, and the decision is then a denial.
	Approve(ctx context.Context, request *wire.Approval) Decision
}

// Decision answers one approval request. The host remembers what is allowed for the session.
type Decision struct {
	Allow bool
	// Reason tells the agent why it was denied.
	Reason string
}
