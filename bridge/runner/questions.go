package runner

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

// Propose implements engine.Host.
func (r *run) Propose(ctx context.Context, plan string) engine.Decision {
	return r.put(ctx, &wire.Approval{Kind: wire.Approval_KIND_PLAN, Question: &wire.Question{Text: valid(plan)}})
}

// Ask implements engine.Host.
func (r *run) Ask(ctx context.Context, question *wire.Question) engine.Answer {
	bounded := &wire.Question{Text: valid(question.GetText()), Multiple: question.GetMultiple()}
	for _, option := range question.GetOptions() {
		bounded.Options = append(bounded.Options, &wire.Option{Label: valid(option.GetLabel()), Description: valid(option.GetDescription())})
	}
	decision := r.put(ctx, &wire.Approval{Kind: wire.Approval_KIND_QUESTION, Question: bounded})
	if !decision.Allow {
		return engine.Answer{}
	}
	return readAnswer(question, decision.Reason)
}

// readAnswer takes options' numbers, or one option's label, as a choice, and all else as free text.
func readAnswer(question *wire.Question, typed string) engine.Answer {
	options, free := question.GetOptions(), engine.Answer{Text: strings.TrimSpace(typed)}
	var chosen []string
	for _, field := range strings.FieldsFunc(width.Fold.String(typed), func(r rune) bool { return r == ',' || r == '、' || unicode.IsSpace(r) }) {
		number, err := strconv.Atoi(field)
		if err != nil || number < 1 || number > len(options) {
			chosen = nil
			break
		}
		if label := options[number-1].GetLabel(); !slices.Contains(chosen, label) {
			chosen = append(chosen, label)
		}
	}
	if len(chosen) == 1 || len(chosen) > 1 && question.GetMultiple() {
		return engine.Answer{Chosen: chosen}
	}
	if i := slices.IndexFunc(options, func(o *wire.Option) bool { return strings.EqualFold(o.GetLabel(), free.Text) }); i >= 0 {
		return engine.Answer{Chosen: []string{options[i].GetLabel()}}
	}
	return free
}
