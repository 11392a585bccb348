package pi

import (
	"context"
	"os"

	"github.com/parley-operator/parley/bridge/engine/process"
)

// cli is one process of the engine.
type cli struct {
	*process.Process
	// extension is the path of its copy of extension.mjs.
	extension string
	ready     bool
}

// AwaitReady implements process.CLI. Pi has no handshake, but answers a command only once it has loaded everything.
func (c *cli) AwaitReady(ctx context.Context) error {
	for !c.ready {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case raw, open := <-c.Lines():
			if !open {
				return c.Err()
			}
			c.ready = parse(raw).answers(getState)
		}
	}
	return nil
}

func (c *cli) send(message command) {
	_ = c.Send(message) // A command can always be marshalled.
}

// End implements process.CLI. Pi stores each message at once, so it needs no time to exit.
func (c *cli) End() {
	c.Close(0)
	_ = os.Remove(c.extension) // A command may have done so.
}
