package claude

import "sync"

// queue follows the prompts of a run through the CLI's own queue. The CLI's results do not map to prompts: one that
// arrives during a tool joins the turn, and any other gets a turn of its own.
type queue struct {
	mu sync.Mutex
	// open holds the ids of the prompts that the CLI has yet to finish.
	open map[string]bool
	// waiting is the id of the run's own prompt until the CLI begins on it. Steering would overtake it.
	waiting string
	// steerable is nil while no run can take steering.
	steerable *cli
}

// prompt sends a run's own prompt, to be taken after any turn that is under way rather than into it.
func (q *queue) prompt(cli *cli, message input) {
	q.mu.Lock()
	defer q.mu.Unlock()
	message.Priority, q.waiting = "later", message.UUID
	q.add(cli, message)
}

func (q *queue) steer(message input) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.steerable == nil || q.waiting != "" {
		return false
	}
	q.add(q.steerable, message)
	return true
}

func (q *queue) add(cli *cli, message input) {
	if q.open == nil {
		q.open = map[string]bool{}
	}
	q.open[message.UUID] = true
	cli.send(message)
}

// admit lets steering in, until the run is over or closed.
func (q *queue) admit(cli *cli) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.steerable = cli
}

// advance takes a prompt's new state.
func (q *queue) advance(id, state string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if state == "queued" {
		return
	}
	if id == q.waiting {
		q.waiting = ""
	}
	if state != "started" {
		delete(q.open, id)
	}
}

// over reports whether every prompt is finished. If so, no steering is taken from then on.
func (q *queue) over() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.open) == 0 {
		q.steerable = nil
	}
	return len(q.open) == 0
}

// clear forgets a run's prompts, and takes no steering.
func (q *queue) clear() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.open, q.waiting, q.steerable = nil, "", nil
}
