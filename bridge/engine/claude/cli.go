package claude

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
)

const (
	// warmUpLimit bounds the wait for work that only saves time.
	warmUpLimit = 2 * time.Second
	// exitGrace is how long the CLI gets to exit by itself. It takes some tens of milliseconds.
	exitGrace = 3 * time.Second
)

// cli is one process of the engine. One goroutine at a time reads its output, and so owns its state.
type cli struct {
	*process.Process
	log logr.Logger
	// instructions are what it was started with.
	instructions string
	// starting names the requests that it has to answer before it is ready.
	starting []string
	// unreachable names the MCP servers that it could not connect to.
	unreachable []string
	// warm is set by warmUp, and prompted once it may have added to the session.
	warm, prompted bool

	// busy is set until it has no turn to run and no subagent at work. Commands may go on in the background.
	busy bool
	// tasks counts what runs in the background. occupied is set until that has ended and been dealt with too.
	tasks    int
	occupied bool
	// unwatch returns when the output is free for another reader.
	unwatch func()
}

func newCLI(started *process.Process, instructions string, config engine.Config) *cli {
	c := &cli{Process: started, log: config.Log, instructions: instructions, unwatch: func() {}}
	requests := []controlRequest{{Subtype: initialize}}
	if len(config.MCPServers) > 0 {
		// Servers named by a flag are off in safe mode, and would have variables expanded in them.
		requests = append(requests, controlRequest{Subtype: setServers, Servers: mcpServers(config.MCPServers)})
	}
	for _, r := range requests {
		c.starting = append(c.starting, r.Subtype)
		c.send(request(r))
	}
	return c
}

// observe parses a line of output, and notes what it says about the process.
func (c *cli) observe(raw []byte) line {
	l := parse(raw)
	switch {
	case l.Type == "control_response":
		c.starting = slices.DeleteFunc(c.starting, func(id string) bool { return id == l.Response.RequestID })
		if failures := l.Response.Body.Errors; l.Response.RequestID == setServers && len(failures) > 0 {
			c.unreachable = slices.Sorted(maps.Keys(failures))
			c.log.Info("Claude Code could not connect to MCP servers", "causes", failures)
		}
	case l.Subtype == "background_tasks_changed":
		c.tasks = len(l.Tasks)
	case l.Subtype == "session_state_changed":
		c.busy = l.State != "idle"
		c.occupied = c.busy || c.tasks > 0
	}
	return l
}

// next waits for a line.
func (c *cli) next(ctx context.Context) (line, error) {
	select {
	case <-ctx.Done():
		return line{}, context.Cause(ctx)
	case raw, open := <-c.Lines():
		if !open {
			return line{}, c.Err()
		}
		return c.observe(raw), nil
	}
}

// AwaitReady implements process.CLI.
func (c *cli) AwaitReady(ctx context.Context) error {
	for len(c.starting) > 0 {
		l, err := c.next(ctx)
		if err == nil {
			err = l.startFailure()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// warmUp has the CLI size up its context, which does a part of the first turn's work and calls no model.
// A turn works the same without it.
func (c *cli) warmUp(ctx context.Context) {
	if c.warm || c.prompted {
		return
	}
	c.warm = true
	// The full detail has the API count tokens.
	c.send(request(controlRequest{Subtype: contextUsage, Detail: "summary"}))

	ctx, cancel := context.WithTimeout(ctx, warmUpLimit)
	defer cancel()
	for {
		if l, err := c.next(ctx); err != nil || l.Response.RequestID == contextUsage {
			return
		}
	}
}

// watch calls stirred once the CLI begins a turn by itself. That turn's lines stay unread, for the next run.
func (c *cli) watch(stirred func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	c.unwatch = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		for !c.busy {
			if _, err := c.next(ctx); err != nil {
				return
			}
		}
		stirred()
	}()
}

func (c *cli) send(message input) {
	_ = c.Send(message) // An input can always be marshalled.
}

// End implements process.CLI. A CLI with work in the background would use a grace to go on with that.
func (c *cli) End() {
	var grace time.Duration
	if c.prompted && !c.occupied {
		grace = exitGrace
	}
	c.Close(grace)
}
