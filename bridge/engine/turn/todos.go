package turn

import (
	"encoding/json"

	"github.com/parley-operator/parley/bridge/wire"
)

var todoStates = map[string]wire.Todo_State{"in_progress": wire.Todo_STATE_ACTIVE, "completed": wire.Todo_STATE_DONE}

// Todos reads a todo list in the form that most tools have: [{content, status}]. A malformed one is empty.
func Todos(raw json.RawMessage) *wire.Todos {
	var items []struct{ Content, Status string }
	_ = json.Unmarshal(raw, &items)
	todos := &wire.Todos{}
	for _, item := range items {
		if item.Status != "cancelled" {
			todos.Items = append(todos.Items, &wire.Todo{Text: item.Content, State: todoStates[item.Status]})
		}
	}
	return todos
}
