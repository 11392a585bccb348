package slack

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/lanes"
	"github.com/parley-operator/parley/bridge/chat/transport"
	"github.com/parley-operator/parley/bridge/pace"
)

const (
	maxRedial = 15 * time.Second
	// steadyAfter is how long a socket must last to be replaced without a wait.
	steadyAfter = 3 * time.Second
	remembered  = 4096
)

// listener is one run of Listen.
type listener struct {
	*adapter
	sink  chat.Sink
	lanes *lanes.Lanes
	// stored holds the latest messages that the sink has taken.
	stored *lru.Cache[string, receipt]
}

// envelope is an event on its way to being stored.
type envelope struct {
	payload json.RawMessage
	// ack tells Slack that it is, and may show a text to the sender of a command.
	ack func(response string)
}

// Listen implements chat.Adapter.
func (a *adapter) Listen(ctx context.Context, sink chat.Sink) error {
	// Someone who is listed by a group would be turned away until the groups have been read.
	wait, err := a.readGroups(ctx)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	l := &listener{adapter: a, sink: sink, lanes: lanes.New(ctx, a.log), stored: transport.NewCache[string, receipt](remembered)}
	defer l.lanes.Close()
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() {
		for err == nil && pace.Sleep(ctx, wait) == nil {
			wait, err = a.readGroups(ctx)
		}
		end(err)
	})
	end(l.stayConnected(ctx))
	return context.Cause(ctx)
}

// stayConnected does its own waiting after a failed dial, since the SDK's grows to five minutes.
func (l *listener) stayConnected(ctx context.Context) error {
	retry := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, Multiplier: 2, MaxInterval: maxRedial}
	for {
		err := l.connect(ctx, retry.Reset)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failed := l.classifyEssential(err)
		if failed.Failure == chat.Unauthorized {
			return blame(appTokenKey, failed)
		}
		l.sink.Health(failed)
		if err := pace.Sleep(ctx, max(retry.NextBackOff(), failed.RetryAfter)); err != nil {
			return err
		}
	}
}

// connect runs the SDK's client until a dial fails or a socket is short-lived. The client at once replaces
// a socket that closes, that Slack wants refreshed, or on which Slack's pings have stopped.
func (l *listener) connect(ctx context.Context, steady func()) error {
	client := socketmode.New(l.sdk, l.socketOptions...)
	ctx, end := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { end(client.RunContext(ctx)) })
	var opened time.Time
	for {
		var event socketmode.Event
		select {
		case event = <-client.Events:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		switch data := event.Data.(type) {
		case *slack.ConnectionErrorEvent:
			end(l.dialFailure(data.ErrorObj))
		case *slack.ConnectingEvent:
			if opened.IsZero() {
				break
			}
			if time.Since(opened) < steadyAfter {
				end(l.client.Fail(chat.Unavailable, "Slack's socket closed just after it had opened"))
				return context.Cause(ctx)
			}
			steady()
		case *socketmode.ConnectedEvent:
			opened = time.Now()
			l.sink.Gap()
			l.sink.Health(nil)
		case *socketmode.ErrorBadMessage:
			// The SDK fails on blocks and events that it does not know, in a message that may matter.
			var request socketmode.Request
			_ = json.Unmarshal(data.Message, &request) // Whatever can be read of it is enough.
			l.receive(ctx, client, request)
		default:
			if event.Request != nil {
				l.receive(ctx, client, *event.Request)
			}
		}
	}
}

// dialFailure keeps a socket that cannot be opened from passing for a response that cannot be read.
func (l *listener) dialFailure(err error) error {
	if l.explain(err).Failure == chat.Uncertain {
		return l.client.Fail(chat.Unavailable, "cannot open Slack's socket: "+err.Error())
	}
	return err
}

// receive queues an envelope, or acknowledges it at once if it holds nothing to store. It does not wait.
func (l *listener) receive(ctx context.Context, client *socketmode.Client, request socketmode.Request) {
	if request.EnvelopeID == "" {
		return
	}
	e := envelope{payload: request.Payload, ack: func(response string) {
		ack := socketmode.Response{EnvelopeID: request.EnvelopeID}
		if response != "" {
			ack.Payload = slack.WebhookMessage{Text: response}
		}
		_ = client.SendCtx(ctx, ack) // Without the socket, Slack offers the event again.
	}}
	var (
		lane  string
		store lanes.Store
	)
	switch request.Type {
	case socketmode.RequestTypeEventsAPI:
		lane, store = l.message(e)
	case socketmode.RequestTypeInteractive:
		lane, store = l.click(e)
	case socketmode.RequestTypeSlashCommands:
		lane, store = l.slashCommand(e)
	}
	if store == nil {
		// An acknowledgement waits while the SDK redials, and the SDK waits for its events to be read.
		lane, store = "", func(context.Context) error {
			e.ack("")
			return nil
		}
	}
	if _, err := l.lanes.Add(lane, store); err != nil && ctx.Err() == nil {
		l.log.Error(err, "Left an event with Slack", "chat", lane)
		// Slack soon gives up, and then only history has it.
		l.sink.Gap()
	}
}
