package claudetool

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/wire"
)

// question is one of the questions in a call of Ask.
type question struct {
	Text     string `json:"question"`
	Multiple bool   `json:"multiSelect"`
	Options  []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
		// Preview is Markdown.
		Preview string `json:"preview"`
	} `json:"options"`
}

func (q question) forHost() *wire.Question {
	asked := &wire.Question{Text: q.Text, Multiple: q.Multiple}
	for _, option := range q.Options {
		asked.Options = append(asked.Options, &wire.Option{Label: option.Label, Description: option.Description})
		if option.Preview != "" {
			asked.Text += fmt.Sprintf("\n\n%s:\n\n%s", option.Label, option.Preview)
		}
	}
	return asked
}

// Answers puts the questions of a call of Ask one by one, until one is left unanswered. It yields each with its answer.
func Answers(ctx context.Context, host engine.Host, input consent.Input) iter.Seq2[string, string] {
	return func(yield func(question, answer string) bool) {
		var questions []question
		_ = json.Unmarshal(input["questions"], &questions) // Without questions there is no answer.
		for _, question := range questions {
			if answer := host.Ask(ctx, question.forHost()).String(); answer == "" || !yield(question.Text, answer) {
				return
			}
		}
	}
}
