package turn

import (
	"slices"
	"strings"
)

// PassageBreak stands between the passages of an answer.
const PassageBreak = "\n\n"

// Answer collects a turn's text. A passage streams as a draft, and counts once the CLI has committed it.
// If the stream breaks, the CLI drops the draft and asks the model again.
type Answer struct {
	show     func(delta string)
	passages []string
	draft    strings.Builder
	// dropped is the part of a dropped draft that is on show, and that the new one has not yet repeated.
	dropped string
	// shown is set once anything is on show, and attached while the draft is the last of it.
	shown, attached bool
}

// Begin starts a passage, in place of a draft that was never committed.
func (a *Answer) Begin() {
	a.dropped = a.draft.String() + a.dropped
	a.draft.Reset()
}

// Extend shows a delta, but not what a dropped draft has shown already.
func (a *Answer) Extend(delta string) {
	a.draft.WriteString(delta)
	if rest, repeats := strings.CutPrefix(a.dropped, delta); repeats {
		a.dropped = rest
		return
	}
	fresh, continues := strings.CutPrefix(delta, a.dropped)
	if !continues {
		fresh, a.attached = a.draft.String(), false
	}
	if a.shown && !a.attached {
		fresh = PassageBreak + fresh
	}
	a.dropped, a.shown, a.attached = "", true, true
	a.show(fresh)
}

// Commit ends a passage with its whole text, which may not have been streamed.
func (a *Answer) Commit(text string) {
	if !strings.HasPrefix(text, a.draft.String()) {
		a.Begin()
	}
	a.Extend(text[a.draft.Len():])
	if text != "" {
		a.passages = append(a.passages, text)
	}
	a.draft.Reset()
	a.dropped, a.attached = "", false
}

// End commits the draft as it is, for a CLI that does not repeat a passage whole.
func (a *Answer) End() { a.Commit(a.draft.String()) }

// Committed is the text of a turn that ended well.
func (a *Answer) Committed() string { return strings.Join(a.passages, PassageBreak) }

// WithDraft is the text of a turn that was cut short.
func (a *Answer) WithDraft() string {
	if a.draft.Len() == 0 {
		return a.Committed()
	}
	return strings.Join(append(slices.Clip(a.passages), a.draft.String()), PassageBreak)
}
