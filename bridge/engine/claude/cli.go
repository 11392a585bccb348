package claude

import (
	"context"
	"time"

	"github.com/parley-operator/parley/bridge/engine/process"
)

// warmUpLimit bounds the wait for work that only saves time.
const warmUpLimit = 2 * time.Second

// cli is one process of the engine.
type cli struct {
	*process.Process
	// ready is set once it has loaded its session, warm by warmUp, and prompted once it may have added to
	// the session.
	ready, warm, prompted bool
}

// AwaitReady implements process.CLI.
func (c *cli) AwaitReady(ctx context.Context) error {
	for !c.ready {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case raw, open := <-c.Lines():
			if !open {
				return c.Err()
			}
			var err error
			if c.ready, err = parse(raw).startup(); err != nil {
				return err
			}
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
	message := request(contextUsage)
	message.Request.Detail = "summary" // The full detail has the API count tokens.
	c.send(message)

	ctx, cancel := context.WithTimeout(ctx, warmUpLimit)
	defer cancel()
	for {
		select {
		case <-ctx.Done():
			return
		case raw, open := <-c.Lines():
			if !open || parse(raw).Response.RequestID == contextUsage {
				return
			}
		}
	}
}

func (c *cli) send(message input) {
	_ = c.Send(message) // An input can always be marshalled.
}

// End implements process.CLI.
func (c *cli) End() {
	var grace time.Duration
	if c.prompted {
		grace = exitGrace
	}
	c.Close(grace)
}
