package kube

import (
	"cmp"
	"slices"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
)

// Queue is a Conversation's unfinished Turns, in the order in which they were received.
type Queue []*v1alpha1.Turn

func newQueue(turns []v1alpha1.Turn) Queue {
	var queue Queue
	for i := range turns {
		if !turns[i].Finished() {
			queue = append(queue, &turns[i])
		}
	}
	slices.SortFunc(queue, func(a, b *v1alpha1.Turn) int {
		return cmp.Or(a.Spec.ReceivedAt.Compare(b.Spec.ReceivedAt.Time), cmp.Compare(a.Name, b.Name))
	})
	return queue
}

// Find returns the first Turn that matches, or nil.
func (q Queue) Find(matches func(*v1alpha1.Turn) bool) *v1alpha1.Turn {
	if i := slices.IndexFunc(q, matches); i >= 0 {
		return q[i]
	}
	return nil
}

// Named returns the Turn of that name, or nil.
func (q Queue) Named(name string) *v1alpha1.Turn {
	return q.Find(func(t *v1alpha1.Turn) bool { return t.Name == name })
}

// Running returns the Turn that a pod has been given and that has not been concluded, or nil.
func (q Queue) Running() *v1alpha1.Turn {
	return q.Find(func(t *v1alpha1.Turn) bool { return t.Status.Run != nil && t.Open() })
}

// Head returns the Turn that all others wait for, or nil. It stays there until the chat has its end.
func (q Queue) Head() *v1alpha1.Turn {
	return cmp.Or(q.Running(), q.Find(Waits))
}

// Current returns the prompt that a stop is meant for: the running one, else the next to run.
func (q Queue) Current() *v1alpha1.Turn {
	return cmp.Or(q.Running(), q.Find(openPrompt))
}

// Behind counts the Turns that wait behind the head.
func (q Queue) Behind() int { return max(0, len(q.line())-1) }

// Place counts the Turns before the named one in line.
func (q Queue) Place(name string) int {
	return max(0, slices.IndexFunc(q.line(), func(t *v1alpha1.Turn) bool { return t.Name == name }))
}

func (q Queue) line() Queue {
	return slices.DeleteFunc(slices.Clone(q), func(t *v1alpha1.Turn) bool { return !Waits(t) || !t.Open() })
}

// Waits reports whether a Turn takes its place in the queue. Those that change nothing, or only what
// is running, are served at once.
func Waits(turn *v1alpha1.Turn) bool {
	if c := turn.Spec.Command; c != nil {
		return c.Name == command.New || c.Name == command.Resume || c.Argument != ""
	}
	return turn.Runs()
}

func openPrompt(turn *v1alpha1.Turn) bool { return turn.Runs() && turn.Open() }
