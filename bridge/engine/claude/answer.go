package claude

import (
	"slices"
	"strings"
)

const passageBreak = "\n\n"

// answer collects a turn's text. A passage streams as a draft, and counts once the CLI has committed it.
// If the stream breaks, the CLI drops the draft and asks the model again.
type answer struct {
	show     func(delta string)
	passages []string
	draft    strings.Builder
	// dropped is the part of a dropped draft that is on show, and that the new one has not yet repeated.
	dropped string
	// shown is set once anything is on show, and attached while the draft is the last of it.
	shown, attached bool
}

// begin starts a passage, in place of a draft that was never committed.
func (a *answer) begin() {
	a.dropped = a.draft.String() + a.dropped
	a.draft.Reset()
}

// extend shows a delta, but not what a dropped draft has shown already.
func (a *answer) extend(delta string) {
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
		fresh = passageBreak + fresh
	}
	a.dropped, a.shown, a.attached = "", true, true
	a.show(fresh)
}

// commit ends a passage with its whole text, which may not have been streamed.
func (a *answer) commit(text string) {
	if !strings.HasPrefix(text, a.draft.String()) {
		a.begin()
	}
	a.extend(text[a.draft.Len():])
	if text != "" {
		a.passages = append(a.passages, text)
	}
	a.draft.Reset()
	a.dropped, a.attached = "", false
}

func (a *answer) committed() string { return strings.Join(a.passages, passageBreak) }

// withDraft is the text of a turn that was cut short.
func (a *answer) withDraft() string {
	if a.draft.Len() == 0 {
		return a.committed()
	}
	return strings.Join(append(slices.Clip(a.passages), a.draft.String()), passageBreak)
}
