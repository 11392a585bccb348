package consent

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/parley-operator/parley/bridge/wire"
)

// Input is a tool's input. It is a map so that names match exactly, as they do for the CLI, and no field is overlooked.
type Input map[string]json.RawMessage

// Field names a text field of an input, and says how to show it.
type Field struct{ Name, Label, Language string }

// Text returns a field, if it is a string.
func (in Input) Text(name string) (string, bool) {
	var text *string
	if json.Unmarshal(in[name], &text) != nil || text == nil {
		return "", false
	}
	return *text, true
}

// Without returns a copy that lacks those fields.
func (in Input) Without(names ...string) Input {
	rest := maps.Clone(in)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

// Details shows all of the input: those fields under their labels, and any others as JSON.
func (in Input) Details(fields ...Field) []*wire.Detail {
	var details []*wire.Detail
	var shown []string
	for _, field := range fields {
		if text, ok := in.Text(field.Name); ok {
			details = append(details, &wire.Detail{Label: field.Label, Text: text, Language: field.Language})
			shown = append(shown, field.Name)
		}
	}
	if len(details) == 0 {
		return []*wire.Detail{in.asJSON("Input")}
	}
	return append(details, in.Without(shown...).Options()...)
}

// Options shows the input as JSON, to follow other details. An empty input gives none.
func (in Input) Options() []*wire.Detail {
	if len(in) == 0 {
		return nil
	}
	return []*wire.Detail{in.asJSON("Options")}
}

func (in Input) asJSON(label string) *wire.Detail {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(in) // It was decoded from JSON.
	return &wire.Detail{Label: label, Text: strings.ToValidUTF8(strings.TrimSpace(text.String()), "\uFFFD"), Language: "json"}
}
