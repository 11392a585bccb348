package acp

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/parley-operator/parley/bridge/engine"
)

const (
	// exitGrace is how long a program gets to store its session after its input has closed.
	exitGrace = time.Second
	// codeAuthRequired is the protocol's error for a missing login.
	codeAuthRequired = -32000
)

// agent is one process, with its session.
type agent struct {
	*link
	// life ends with End.
	life context.Context
	end  context.CancelFunc

	// ready is closed when startErr is known. The fields below it are then complete.
	ready    chan struct{}
	startErr error
	can      sdk.AgentCapabilities
	session  sdk.SessionId
	choices  choices
	// prompted is set once it may have added to the session.
	prompted bool
}

// launch starts a process on that session, or on a new one if it is empty or gone.
func launch(config engine.Config, session string) (*agent, error) {
	started, err := start(config)
	if err != nil {
		return nil, err
	}
	a := &agent{ready: make(chan struct{})}
	a.life, a.end = context.WithCancel(context.Background())
	a.link = newLink(started, &inbox{items: make(chan item, maxHeld), stirred: config.Stirred, closed: a.life.Done()})
	go func() {
		defer close(a.ready)
		a.startErr = a.open(config, sdk.SessionId(session))
	}()
	return a, nil
}

func (a *agent) open(config engine.Config, session sdk.SessionId) error {
	hello, err := call[sdk.InitializeResponse](a.life, a.link, sdk.AgentMethodInitialize,
		sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks version %d of ACP, not %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	a.can = hello.AgentCapabilities
	servers, err := mcpServers(config.MCPServers, a.can.McpCapabilities)
	if err != nil {
		return err
	}

	if session != "" && a.resumes() {
		if err := a.resume(sdk.ResumeSessionRequest{SessionId: session, Cwd: config.Dir, McpServers: servers}); err != nil {
			return err
		}
	}
	if a.session == "" {
		created, err := call[sdk.NewSessionResponse](a.life, a.link, sdk.AgentMethodSessionNew,
			sdk.NewSessionRequest{Cwd: config.Dir, McpServers: servers})
		if err != nil {
			return fmt.Errorf("starting a session: %w", err)
		}
		if created.SessionId == "" {
			return errors.New("the agent gave its session no id")
		}
		a.session, a.choices = created.SessionId, choices{created.ConfigOptions, created.Modes}
	}
	return a.chooseModel(config)
}

func (a *agent) resumes() bool { return a.can.SessionCapabilities.Resume != nil || a.can.LoadSession }

// resume leaves the session empty if it is gone. Agents have no one error for that, so any counts but a missing login:
// whatever else is wrong will keep a new session from starting too.
func (a *agent) resume(request sdk.ResumeSessionRequest) error {
	// The two methods take and give the same.
	method := sdk.AgentMethodSessionResume
	if a.can.SessionCapabilities.Resume == nil {
		method = sdk.AgentMethodSessionLoad
	}
	resumed, err := call[sdk.LoadSessionResponse](a.life, a.link, method, sdk.LoadSessionRequest(request))
	if refusal, ok := errors.AsType[refusal](err); ok && refusal.Code != codeAuthRequired {
		return nil
	}
	if err != nil {
		return fmt.Errorf("resuming the session: %w", err)
	}
	a.session, a.choices = request.SessionId, choices{resumed.ConfigOptions, resumed.Modes}
	return nil
}

// AwaitReady implements process.CLI.
func (a *agent) AwaitReady(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-a.ready:
		return a.startErr
	}
}

// End implements process.CLI.
func (a *agent) End() {
	a.end()
	if a.prompted {
		a.Close(exitGrace)
	}
	a.Close(0)
}
