package codex

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// interruptGrace is how long the app server gets to end interrupted turns before it is killed.
const interruptGrace = 2 * time.Second

// run connects a server to a host. It may span several of Codex's turns: its subagents', those after a plan, and
// those for steering that came too late. All of it happens on Run's goroutine, to which others post.
type run struct {
	host       engine.Host
	workspace  consent.Workspace
	session    *session
	server     *server
	translator *translator
	planning   bool

	// started is nil until the host has it.
	started *wire.Started
	// taken is set once the server has shown any sign of a turn.
	taken bool
	// held is a message from between runs.
	held *message
	// queue is the input for the next turn. An empty one that is not nil has the model go on.
	queue []input
	// steered is set once a turn has taken further input, and proposing while a plan waits.
	steered, proposing bool

	requests turn.Requests
	// waiting counts what is with a person.
	waiting int
	replies chan func()
	offers  chan offer
	done    chan struct{}
}

// offer is a prompt from Steer.
type offer struct {
	inputs []input
	taken  chan<- bool
}

func newRun(host engine.Host, config engine.Config, session *session) *run {
	return &run{
		host: host, workspace: consent.Workspace{Dir: config.Dir, Home: config.Home}, session: session,
		translator: newTranslator(host, config.Dir), planning: config.Planning,
		replies: make(chan func()), offers: make(chan offer), done: make(chan struct{}),
	}
}

// follow relays until nothing is under way. After an error the server must not be used again.
func (r *run) follow(ctx context.Context) error {
	r.translator.thread = r.server.thread
	err := r.relay(ctx)
	r.requests.Close()
	r.waiting = 0
	if err != nil {
		r.interrupt()
	}
	return err
}

func (r *run) relay(outer context.Context) error {
	ctx, cancel := context.WithCancel(outer)
	defer cancel()
	var err error
	if held := r.held; held != nil {
		r.held, err = nil, r.handle(ctx, *held)
	}
	for err == nil && r.advance(ctx) {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case reply := <-r.replies:
			r.waiting--
			reply()
		case offer := <-r.offers:
			// Until the first prompt is taken, the run may be tried again from the start.
			taken := r.taken && !r.proposing && r.translator.failure == ""
			if taken {
				r.add(offer.inputs)
			}
			offer.taken <- taken
		case raw, open := <-r.server.Lines():
			if !open {
				return r.died()
			}
			err = r.receive(ctx, raw)
		}
	}
	return err
}

// advance begins what is next if the session's thread is free, and reports whether there is anything to wait for.
func (r *run) advance(ctx context.Context) bool {
	s := r.server
	switch free := len(s.awaited) == 0 && s.running[s.thread] == ""; {
	case !free:
	case r.translator.failure != "":
		return len(s.running) > 0
	case r.queue != nil || r.steered && r.translator.unanswered:
		// Input that is taken at the very end of a turn is stored, but not sent to the model.
		s.startTurn(append([]input{}, r.queue...), r.planning)
		r.queue, r.steered, r.translator.plan = nil, false, ""
	case r.translator.plan != "":
		r.propose(ctx)
	}
	return !s.idle() || r.waiting > 0
}

func (r *run) receive(ctx context.Context, raw []byte) error {
	m, err := r.server.receive(raw)
	if err != nil {
		return err
	}
	return r.handle(ctx, m)
}

func (r *run) handle(ctx context.Context, m message) error {
	switch {
	case m.isRequest():
		r.start()
		r.serve(ctx, m)
	case m.Method == "serverRequest/resolved":
		r.requests.Withdraw(string(m.Params.RequestID))
	case m.Method == "item/completed" && m.Params.ThreadID == r.server.thread && len(m.Params.Item.Questions) > 0:
		r.start()
		r.askInPassing(ctx, m.Params.Item)
	default:
		return r.translate(m)
	}
	return nil
}

func (r *run) translate(m message) error {
	if m.turnID() == "" || m.Method == "thread/tokenUsage/updated" {
		return nil
	}
	r.taken = true
	// The session is not announced before Codex has stored the prompt, or it would count as lost after a crash.
	if m.Method == "turn/started" || m.Method == "item/started" && m.Params.Item.Type == "userMessage" {
		return nil
	}
	r.start()
	return r.translator.translate(m)
}

// add gives the model further input, in the running turn if that can still take it.
func (r *run) add(inputs []input) {
	s := r.server
	if s.running[s.thread] == "" || r.queue != nil {
		r.queue = append(r.queue, inputs...)
		return
	}
	s.call(steer(s.thread, s.running[s.thread], inputs), func(response message) error {
		if response.Error != nil {
			r.queue = append(r.queue, inputs...)
		}
		r.steered = true
		return nil
	})
}

// offer is for other goroutines.
func (r *run) offer(ctx context.Context, inputs []input) bool {
	taken := make(chan bool, 1)
	select {
	case r.offers <- offer{inputs, taken}:
		return <-taken
	case <-r.done:
	case <-ctx.Done():
	}
	return false
}

// interrupt ends the running turns in good order, so that the session holds what they did.
func (r *run) interrupt() {
	s := r.server
	for thread, turn := range s.running {
		s.call(interrupt(thread, turn), func(message) error { return nil })
	}
	overdue := time.After(interruptGrace)
	for len(s.running) > 0 {
		select {
		case <-overdue:
			s.Close(0)
			return
		case raw, open := <-s.Lines():
			if !open {
				return
			}
			// The run has its error already.
			if m, _ := s.receive(raw); !m.isRequest() {
				_ = r.translate(m)
			}
		}
	}
}

func (r *run) died() error {
	if !r.taken {
		return fmt.Errorf("%w: %w", process.ErrNotTaken, r.server.Err())
	}
	return r.server.Err()
}

// start follows the first sign that the server's thread is stored.
func (r *run) start() {
	if r.started != nil {
		return
	}
	r.session.id = r.server.thread
	r.announce()
	if broken := r.server.broken; len(broken) > 0 {
		r.translator.progress.Notice("These MCP servers did not start: " + strings.Join(broken, ", "))
	}
}

func (r *run) announce() {
	if r.started == nil {
		r.started = r.session.announce()
		r.host.Started(r.started)
	}
}

func (r *run) complete(ctx context.Context, err error) *wire.Completed {
	close(r.done)
	r.announce()
	completed := r.translator.finish(err == nil)
	completed.Session = r.started.GetSession()
	if r.server != nil {
		completed.Usage = r.server.takeUsage()
	}
	return turn.Conclude(ctx, completed, err)
}
