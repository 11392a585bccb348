package telegram_test

import (
	"context"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/markdown"
)

// fragments are what an answer is made of, chosen to meet in awkward ways.
var fragments = []string{
	" ", " ", "\n", "\n\n", "\r", "\t", "word", "someone", "漢字", "é", "🙂", "\u202E", "\u0333", "\x1b", "\xff",
	"@", "/", ".", "md", "README", "#", "$", "USD", ":", "_", "-", "(", ")", "<", ">", "10.0.0.1",
	"*", "**", "~~", "`", "\n```go\n", "\n> ", "\n- ", "\n# ", "\n\n| a | b |\n|---|---|\n", "|",
	"https://example.com", "http://localhost", "[", "](https://example.org/x)", "](http://nodot)", "](mailto:a@example.com)",
	strings.Repeat("long ", 500), strings.Repeat("🙂", 1100), strings.Repeat("a.md **b** ", 40),
}

// checkRendering sends an answer through the emulator, which must take every part and show all the text.
func checkRendering(t require.TestingT, r *chattest.Rig, source string) {
	doc := markdown.Parse(source)
	var want strings.Builder
	for _, line := range markdown.Lines(doc) {
		for _, span := range line.Spans {
			want.WriteString(span.Text)
		}
	}
	for _, plain := range []bool{false, true} {
		var got strings.Builder
		for _, part := range r.Adapter.Split(doc) {
			r.Emulator.Advance(time.Minute)
			_, err := r.Adapter.Send(context.Background(), chattest.Address(r.Direct), chat.Outgoing{Content: part, Plain: plain})
			require.NoError(t, err)
			calls := r.Emulator.Calls()
			shown := calls[len(calls)-1]
			require.Empty(t, shown.Pings)
			require.Empty(t, shown.Fetches)
			require.False(t, !plain && slices.ContainsFunc(shown.Links, accidental), "links: %q", shown.Links)
			got.WriteString(shown.Text)
		}
		require.Empty(t, missing(want.String(), got.String()), "text was lost, plain: %t", plain)
	}
}

func accidental(link string) bool {
	link = strings.ToLower(link)
	return link != "/new" && link != "/stop" && !strings.HasPrefix(link, "http://") && !strings.HasPrefix(link, "https://")
}

// missing returns the rest of want from the first visible character that got lacks, in order.
func missing(want, got string) string {
	for i, r := range want {
		if !unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) {
			continue
		}
		var found bool
		if _, got, found = strings.Cut(got, string(r)); !found {
			return want[i:]
		}
	}
	return ""
}

func TestAnyAnswerIsShownWholeAndHarmless(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	r, _ := newRig(t)
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(fragments), 20, 80).Draw(t, "answer")
		checkRendering(t, r, strings.Join(pieces, ""))
	})
}

func FuzzRender(f *testing.F) {
	f.Add(strings.Join(fragments[:len(fragments)-3], ""))
	f.Add("> - **@some**one [`a.md`](https://example.com) /path\n>   ```go\n>   x\n")
	r, _ := newRig(f)
	f.Fuzz(func(t *testing.T, source string) { checkRendering(t, r, source) })
}
