package runner

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/parley-operator/parley/bridge/wire"
)

// batchBytes is where a batch of events ends. With its last event, however large, it fits wire.MaxMessageBytes.
const batchBytes = 256 << 10

// eventLog keeps a run's events in bounded memory, by dropping those that later ones make redundant.
// Events are never changed once they are in it, so readers may keep them. It is not safe for concurrent use.
type eventLog struct {
	entries []entry
	last    uint64
	text    answer

	// The numbers of entries that may yet be dropped.
	actions       []keptAction
	todos, notice uint64
}

// entry is an event, or else a mark that the text had reached textEnd. A reader gets the text from where it
// stood up to the mark, so any mark but the last can go without a character lost or repeated.
type entry struct {
	number  uint64
	event   *wire.Event
	textEnd int
}

type keptAction struct {
	id     string
	number uint64
}

// cursor is how far a reader has come. The zero value is the start.
type cursor struct {
	number uint64
	text   int
}

// add appends an event, or a text mark for nil, and returns its number.
func (l *eventLog) add(event *wire.Event) uint64 {
	l.last++
	if event != nil {
		event.Number = l.last
	}
	l.entries = append(l.entries, entry{number: l.last, event: event, textEnd: l.text.Len()})
	l.mergeMarks(len(l.entries) - 1)
	return l.last
}

func (l *eventLog) addText(delta string) {
	if l.text.add(delta) {
		l.add(nil)
	}
}

func (l *eventLog) addAction(action *wire.Action) {
	old := slices.IndexFunc(l.actions, func(kept keptAction) bool { return kept.id == action.GetId() })
	if old < 0 && len(l.actions) == maxActions {
		old = 0
	}
	if old >= 0 {
		l.drop(l.actions[old].number)
		l.actions = slices.Delete(l.actions, old, old+1)
	}
	l.actions = append(l.actions, keptAction{action.GetId(), l.add(&wire.Event{Kind: &wire.Event_Action{Action: action}})})
}

func (l *eventLog) setTodos(todos *wire.Todos) {
	l.drop(l.todos)
	l.todos = l.add(&wire.Event{Kind: &wire.Event_Todos{Todos: todos}})
}

func (l *eventLog) setNotice(text string) {
	l.drop(l.notice)
	l.notice = l.add(&wire.Event{Kind: &wire.Event_Notice{Notice: &wire.Notice{Text: text}}})
}

// settle ends the approval request with the given event number, whose details nobody needs any more.
func (l *eventLog) settle(number uint64) {
	i, _ := l.find(number)
	request := l.entries[i].event.GetApproval()
	brief := &wire.Approval{Id: request.GetId(), Kind: request.GetKind(), Tool: request.GetTool(), Scope: request.GetScope(), Grant: request.GetGrant()}
	l.entries[i].event = &wire.Event{Number: number, Kind: &wire.Event_Approval{Approval: brief}}
	l.add(&wire.Event{Kind: &wire.Event_Settled{Settled: &wire.Settled{Approval: request.GetId()}}})
}

// read returns the next batch after the cursor, moves the cursor past it, and reports whether more is ready.
func (l *eventLog) read(at *cursor) (batch []*wire.Event, more bool) {
	i, _ := l.find(at.number + 1)
	for size := 0; i < len(l.entries) && size < batchBytes; i++ {
		next := l.entries[i]
		event := next.event
		if event == nil {
			text := &wire.Text{Delta: l.text.String()[at.text:next.textEnd]}
			event = &wire.Event{Number: next.number, Kind: &wire.Event_Text{Text: text}}
			at.text = next.textEnd
		}
		at.number = next.number
		batch = append(batch, event)
		size += proto.Size(event)
	}
	return batch, i < len(l.entries)
}

func (l *eventLog) find(number uint64) (int, bool) {
	return slices.BinarySearchFunc(l.entries, number, func(e entry, n uint64) int { return cmp.Compare(e.number, n) })
}

func (l *eventLog) drop(number uint64) {
	if i, found := l.find(number); found {
		l.entries = slices.Delete(l.entries, i, i+1)
		l.mergeMarks(i)
	}
}

// mergeMarks drops the entry before i if both are text marks.
func (l *eventLog) mergeMarks(i int) {
	if i > 0 && i < len(l.entries) && l.entries[i-1].event == nil && l.entries[i].event == nil {
		l.entries = slices.Delete(l.entries, i-1, i)
	}
}
