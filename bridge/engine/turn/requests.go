package turn

import (
	"context"
	"sync"
)

// Requests are the CLI's requests that wait for a person, side by side. The zero value has none. Its methods are for
// one goroutine.
type Requests struct {
	withdraw map[string]context.CancelFunc
	waiting  sync.WaitGroup
}

// Go runs ask in a goroutine, with a context that ends if the request is withdrawn.
func (r *Requests) Go(ctx context.Context, id string, ask func(ctx context.Context)) {
	r.Withdraw(id)
	if r.withdraw == nil {
		r.withdraw = map[string]context.CancelFunc{}
	}
	ctx, r.withdraw[id] = context.WithCancel(ctx)
	r.waiting.Go(func() { ask(ctx) })
}

// Withdraw ends the wait of one request. An unknown id is ignored.
func (r *Requests) Withdraw(id string) {
	if withdraw, known := r.withdraw[id]; known {
		withdraw()
		delete(r.withdraw, id)
	}
}

// Close withdraws all requests, and returns when none is with the host any more.
func (r *Requests) Close() {
	for id := range r.withdraw {
		r.Withdraw(id)
	}
	r.waiting.Wait()
}
