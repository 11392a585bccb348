package slack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/markdown"
)

var markup = []string{"<!channel>", "<!", "here>", "<@U0000000001>", "&", "&lt;", "&#46;", "![", "\\", "\n1. ", "\n  - ", "\n- [x] ", "\n---\n", "com"}

var rendering = chattest.Rendering{Fragments: markup, Links: []string{"mailto:"}}

func TestAnyAnswerIsShownWholeAndHarmless(t *testing.T) {
	r, _ := newRig(t)
	rendering.Check(t, r)
}

func FuzzRender(f *testing.F) {
	r, _ := newRig(f)
	rendering.Fuzz(f, r)
}

func BenchmarkSplit(b *testing.B) {
	r, _ := newRig(b)
	chattest.BenchmarkSplit(b, r.Adapter)
}

func TestLayout(t *testing.T) {
	r, _ := newRig(t)
	wide := strings.Repeat("| a ", 21) + "|\n" + strings.Repeat("|---", 21) + "|\n| last |"
	for source, want := range map[string][]string{
		"# Title\n\none\ntwo\n\n> quoted\n\nend":           {"Title\n\none\ntwo\nquoted\n\nend"},
		"3. a\n   - b\n4. c\n\n- [x] done":                 {"3. a\n  • b\n4. c\n• ☑ done"},
		"1. ```\n   code\n   ```":                          {"1.  \ncode"},
		"before\n\n| a | b |\n|---|---|\n| 1 | |\n\nafter": {"before\na\tb\n1\t \nafter"},
		"| a |\n|---|\n| 1 |\n\n| b |\n|---|\n| 2 |":       {"a\n1", "b\n2"},
		wide: {markdown.Plain(markdown.Parse(wide))},
	} {
		var got []string
		for _, part := range r.Show(r.Direct, markdown.Parse(source), false) {
			got = append(got, part.Text)
		}
		assert.Equal(t, want, got, source)
	}
}

func TestAFooterOfAnyLengthIsShown(t *testing.T) {
	r, _ := newRig(t)
	for _, footer := range []string{"claude --resume <id>", strings.Repeat("long", 1000)} {
		doc := markdown.Document{markdown.Paragraph(markdown.Text("answer")), markdown.Paragraph(markdown.Code(footer))}
		shown := r.Send(r.Direct, chat.Outgoing{Content: doc, Footer: 1})
		require.Contains(t, shown.Text, footer)
		assert.Equal(t, len(footer) > 3000, shown.Formatted, "only one too long for small print stays in the body")
	}
}

func TestALongTableIsCutAtItsOwnLimit(t *testing.T) {
	r, _ := newRig(t)
	parts := r.Show(r.Direct, markdown.Parse("| a |\n|---|\n"+strings.Repeat("| "+strings.Repeat("x", 1050)+" |\n", 10)), false)
	require.Len(t, parts, 2)
	assert.Equal(t, 10_500, strings.Count(parts[0].Text+parts[1].Text, "x"))
}
