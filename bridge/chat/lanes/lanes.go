// Package lanes hands a connection's events over to be stored: each chat's in order, each until it is
// taken, and no chat waiting for another.
package lanes

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-logr/logr"
)

const (
	// MaxInLane bounds the events of one lane that wait to be stored.
	MaxInLane = 1000
	// MaxInAll bounds those of all lanes together.
	MaxInAll = 10 * MaxInLane

	firstRetry = 100 * time.Millisecond
	maxRetry   = 5 * time.Second
)

// ErrFull means that an event was not queued. It must stay unacknowledged.
var ErrFull = errors.New("too many events are waiting to be stored")

// Store hands one event to a sink, and may acknowledge it once that has worked. It is called again
// after an error.
type Store func(ctx context.Context) error

// Lanes holds a queue for each chat that has events waiting. It is safe for concurrent use.
type Lanes struct {
	ctx     context.Context
	cancel  context.CancelFunc
	log     logr.Logger
	running sync.WaitGroup

	mu      sync.Mutex
	queues  map[string][]event
	waiting int
}

type event struct {
	store  Store
	stored chan struct{}
}

// New returns Lanes that work until ctx ends or Close is called.
func New(ctx context.Context, log logr.Logger) *Lanes {
	ctx, cancel := context.WithCancel(ctx)
	return &Lanes{ctx: ctx, cancel: cancel, log: log, queues: map[string][]event{}}
}

// Add queues an event behind the others of its lane, and never blocks. The channel is closed once the
// event is stored, and stays open if the Lanes end first.
func (l *Lanes) Add(lane string, store Store) (stored <-chan struct{}, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	queue := l.queues[lane]
	if len(queue) >= MaxInLane || l.waiting >= MaxInAll {
		return nil, ErrFull
	}
	next := event{store: store, stored: make(chan struct{})}
	l.queues[lane] = append(queue, next)
	l.waiting++
	if len(queue) == 0 {
		l.running.Go(func() { l.drain(lane, next) })
	}
	return next.stored, nil
}

// Close drops the events that wait, and returns once no Store is running.
func (l *Lanes) Close() {
	l.mu.Lock()
	l.cancel()
	l.mu.Unlock()
	l.running.Wait()
}

func (l *Lanes) drain(lane string, head event) {
	for more := true; more && l.insist(lane, head.store); {
		done := head
		head, more = l.advance(lane)
		close(done.stored)
	}
}

// insist reports whether the event was stored before the Lanes ended.
func (l *Lanes) insist(lane string, store Store) bool {
	if l.ctx.Err() != nil {
		return false
	}
	_, err := backoff.Retry(l.ctx, func() (struct{}, error) { return struct{}{}, store(l.ctx) },
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: maxRetry}),
		backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) {
			l.log.Error(err, "Could not store an event, will try again", "chat", lane)
		}))
	return err == nil
}

// advance removes a lane's head and returns the next event, if there is one.
func (l *Lanes) advance(lane string) (event, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting--
	queue := l.queues[lane]
	if len(queue) == 1 {
		delete(l.queues, lane)
		return event{}, false
	}
	queue[0] = event{}
	l.queues[lane] = queue[1:]
	return queue[1], true
}
