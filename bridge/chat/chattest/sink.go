package chattest

import (
	"context"
	"sync"

	"github.com/parley-operator/parley/bridge/chat"
)

// Sink is a chat.Sink that records what it takes. It answers a click with the click's data.
type Sink struct {
	changed chan struct{}

	mu      sync.Mutex
	seen    Seen
	refusal error
}

// Seen is what a Sink has taken, in order.
type Seen struct {
	Messages []chat.Message
	Clicks   []chat.Click
	Moves    []Move
	Health   []error
	// Refused counts the events that it did not take.
	Refused int
	Gaps    int
}

// Move is a change of a chat's id.
type Move struct{ From, To string }

// Healthy reports whether the latest health report was good.
func (s Seen) Healthy() bool { return len(s.Health) > 0 && s.Health[len(s.Health)-1] == nil }

func newSink() *Sink { return &Sink{changed: make(chan struct{}, 1)} }

// Seen returns what the sink has taken so far.
func (s *Sink) Seen() Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// Refuse makes the sink fail to store events, until it is called with nil.
func (s *Sink) Refuse(err error) { s.change(func() { s.refusal = err }) }

// Message implements chat.Sink.
func (s *Sink) Message(_ context.Context, msg chat.Message) error {
	return s.take(func() { s.seen.Messages = append(s.seen.Messages, msg) })
}

// Click implements chat.Sink.
func (s *Sink) Click(_ context.Context, click chat.Click) (string, error) {
	return click.Data, s.take(func() { s.seen.Clicks = append(s.seen.Clicks, click) })
}

// Moved implements chat.Sink.
func (s *Sink) Moved(_ context.Context, from, to string) error {
	return s.take(func() { s.seen.Moves = append(s.seen.Moves, Move{from, to}) })
}

// Gap implements chat.Sink.
func (s *Sink) Gap() { s.change(func() { s.seen.Gaps++ }) }

// Health implements chat.Sink.
func (s *Sink) Health(err error) { s.change(func() { s.seen.Health = append(s.seen.Health, err) }) }

func (s *Sink) take(record func()) (err error) {
	s.change(func() {
		if err = s.refusal; err != nil {
			s.seen.Refused++
			return
		}
		record()
	})
	return err
}

func (s *Sink) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}
