package slack_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/markdown"
	"github.com/parley-operator/parley/bridge/pace"
	"github.com/parley-operator/parley/hack/emulator"
)

const (
	starts  = "chat.startStream"
	appends = "chat.appendStream"
)

// anew begins another answer, with all limits free.
func (b *bubble) anew() {
	pass(2 * time.Minute)
	b.thread, b.handle = b.Thread(b.group, "another"), ""
}

func TestTheFirstWordIsShownAtOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		for _, source := range []string{"Sum", "**Sum", "_Sum", "`Sum", "[Sum", "# Sum", "- Sum", "| Sum", "```go\nSum", "> Sum"} {
			b.anew()
			b.stream(source)
			require.NotNil(t, b.View(b.thread).Preview, source)
			assert.Contains(t, b.View(b.thread).Preview.Text, "Sum", source)
		}
	})
}

func TestAnAnswerStreamedLetterByLetterEndsUpAsIfSentWhole(t *testing.T) {
	const answer = "**Summary** of it!\n\n## Steps\n\nFirst run `go test ./...` in *the root*, as [the docs](https://example.com/a_b) say; " +
		"see snake_case, a[0], 2 * 3 &amp; ~~old~~ README.md.\nThen:\n- one\n- two\n  - deep\n\n1. first\n2. second\n\n> quoted\n> more\n\n" +
		"```go\nif a < b && c {\n\n\treturn `x`\n}\n```\n\n| Name | Size |\n|---|--:|\n| a | 10 |\n| b | 20 |\n\n---\n\n- [x] done\n\nBye."
	inBubble(t, func(t *testing.T, b *bubble) {
		b.stream(answer)
		whole := *b.View(b.thread).Preview
		assert.Contains(t, whole.Text, "as the docs say; see snake_case, a[0], 2 * 3 & old README.md.")
		assert.Equal(t, []string{"go test ./...", "if a < b && c {\n\n\treturn `x`\n}"}, whole.Code)

		b.anew()
		for end := range len(answer) {
			b.stream(answer[:end+1])
			pass(610 * time.Millisecond)
		}
		assert.Equal(t, 2, count(b, starts), "it was never begun again")
		assert.Equal(t, whole, *b.View(b.thread).Preview)
	})
}

func TestNoStreamPingsOrFetches(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	pieces := rapid.SliceOfN(rapid.SampledFrom(slices.Concat(markup, []string{
		"word", "example", "here", " ", "\n", "\n\n", "@", "<", ">", ".", "*", "**", "_", "`", "\n```\n", "|", "\n|---|\n", "[", "]", "(", ")", ":",
		"https", "//example.com/?s=1", "](https://example.com/x)", "README.md", "\n> ", "é", "\xff",
	})), 5, 25)
	answers := make([][]string, 0, 100)
	rapid.Check(t, func(t *rapid.T) { answers = append(answers, pieces.Draw(t, "answer")) })
	inBubble(t, func(t *testing.T, b *bubble) {
		for _, answer := range answers {
			b.anew()
			before := len(b.Calls())
			for i := range answer {
				pass(b.stream(strings.Join(answer[:i+1], "")).Pace)
			}
			for _, call := range b.Calls()[before:] {
				require.Empty(t, slices.Concat(call.Pings, call.Fetches), "%q", answer)
			}
		}
	})
}

func TestAStreamRollsOverBeforeSlackClosesIt(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		for i := range 60 {
			text := "word" + strings.Repeat(" word", i)
			b.stream(text)
			b.previews(text)
			pass(10 * time.Second)
		}
		assert.Equal(t, 3, count(b, starts))
		assert.False(t, slices.ContainsFunc(b.Calls(), func(call emulator.Call) bool { return call.Refusal != "" }))
	})
}

func TestAStreamThatWaitsIsClosedAndNotRepeated(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		pass(b.stream("May I").Lasts * 4 / 5)
		assert.Zero(t, b.stream("May I").Lasts)
		assert.Nil(t, b.View(b.thread).Preview)
		assert.Equal(t, "May I", b.View(b.thread).Messages[0].Text)
		assert.Equal(t, 1, count(b, starts))

		pass(time.Hour)
		b.stream("May I go on")
		b.previews("May I go on")
	})
}

func TestALongAnswerRollsOver(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		var text strings.Builder
		for i := range 40 {
			last := fmt.Sprintf("end%c%c", 'a'+i/26, 'a'+i%26)
			text.WriteString("\n\n" + last + strings.Repeat(" a_b.c<d", 100) + " " + last)
			b.stream(text.String())
			view := b.View(b.thread)
			require.True(t, strings.HasSuffix(view.Preview.Text, last))
			require.Empty(t, view.Messages)
			pass(5 * time.Second)
		}
		assert.Greater(t, count(b, starts), 3)
	})
}

func TestAStreamRecoversWithoutRepeatingItself(t *testing.T) {
	lose := emulator.Fault{Call: emulator.CallStream, Failure: emulator.LoseResponse}
	failing := func(fault emulator.Fault, want chat.Failure) func(*bubble) {
		return func(b *bubble) {
			b.Inject(fault)
			_, err := b.tryStream("one two")
			require.Equal(b.t, want, chat.Classify(err).Failure)
		}
	}
	for name, c := range map[string]struct {
		upset  func(*bubble)
		starts int
	}{
		"closed by Slack":   {func(b *bubble) { b.Advance(6 * time.Minute) }, 2},
		"deleted":           {func(b *bubble) { b.Delete(b.thread, b.handle) }, 2},
		"another manager's": {(*bubble).restart, 2},
		"a lost append":     {failing(lose, chat.Unavailable), 2},
		"a limited append":  {failing(emulator.Fault{Call: emulator.CallStream, Failure: emulator.Throttle}, chat.RateLimited), 1},
		"a lost start": {func(b *bubble) {
			b.anew()
			failing(lose, chat.Unavailable)(b)
		}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				b.stream("one")
				c.upset(b)
				b.stream("one two three")
				b.previews("one two three")
				assert.Equal(t, c.starts, count(b, starts))
			})
		})
	}
}

func TestAnImpossibleStreamIsRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.Inject(emulator.Fault{Call: emulator.CallStream, Failure: emulator.Throttle, Wait: time.Minute})
		_, err := b.tryStream("one")
		assert.Equal(t, chat.Refused, chat.Classify(err).Failure)

		b.Delete(b.group, b.thread.Thread)
		_, err = b.tryStream("one")
		assert.Equal(t, chat.Refused, chat.Classify(err).Failure)
	})
}

func TestTheAnswerTakesTheStreamsPlaceOrRemovesIt(t *testing.T) {
	for name, c := range map[string]struct {
		answer  string
		fault   emulator.Failure
		inPlace bool
	}{
		"in place":             {"the answer", 0, true},
		"with a lost response": {"the answer", emulator.LoseResponse, true},
		"when edits must wait": {"the answer", emulator.Throttle, false},
		"with a link":          {"see https://example.com", 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				to, began := chattest.Address(b.thread), time.Now()
				msg := chat.Outgoing{Content: markdown.Parse(c.answer), Key: "answer", Replaces: chat.Replaceable{Stream: b.stream("the").Handle}}
				b.Inject(emulator.Fault{Call: emulator.CallEdit, Failure: c.fault, Wait: time.Minute})
				id, err := b.adapter.Send(t.Context(), to, msg)
				if msg.Retry = c.fault == emulator.LoseResponse; msg.Retry {
					require.Equal(t, chat.Unavailable, chat.Classify(err).Failure)
					id, err = b.adapter.Send(t.Context(), to, msg)
				}
				require.NoError(t, err)
				assert.Zero(t, time.Since(began))
				assert.Equal(t, c.inPlace, id == b.handle)
				for range 2 {
					require.NoError(t, b.adapter.EndStream(t.Context(), to, b.handle, []string{id}))
				}

				view := b.View(b.thread)
				assert.Nil(t, view.Preview)
				require.Len(t, view.Messages, 1)
				assert.Equal(t, c.answer, view.Messages[0].Text)
				assert.Empty(t, view.Messages[0].Fetches)
			})
		})
	}
}

// writer delivers one answer through the real Pacer, with delivery's priorities.
type writer struct {
	*bubble
	pacer    *pace.Pacer
	to       chat.Address
	showing  chat.Replaceable
	edited   bool
	previews int
}

func (w *writer) wait(ctx context.Context, call chat.Call, priority pace.Priority) bool {
	return w.pacer.Wait(ctx, w.adapter.Budgets(call, w.to), priority) == nil
}

func (w *writer) preview(ctx context.Context) {
	for ctx.Err() == nil {
		msg := chattest.Text(strings.Repeat("word ", w.previews+1))
		var err error
		switch {
		case w.showing.Live != "" && w.wait(ctx, chat.CallEdit, pace.Spare):
			err = w.adapter.Edit(w.t.Context(), w.to, w.showing.Live, msg)
		case w.edited && w.wait(ctx, chat.CallSend, pace.Needed):
			w.showing.Live, err = w.adapter.Send(w.t.Context(), w.to, msg)
		case w.previews == 0 && !w.edited || w.wait(ctx, chat.CallStream, pace.Spare):
			var shown chat.Streamed
			shown, err = w.adapter.Stream(w.t.Context(), w.to, chat.Preview{Key: w.to.Chat + w.to.Thread, Content: msg.Content, Handle: w.showing.Stream, For: w.user.ID})
			if w.showing.Stream = shown.Handle; err != nil && chat.Classify(err).Failure == chat.Refused {
				w.edited = true
				continue
			}
		default:
			return
		}
		assert.NoError(w.t, err)
		w.previews++
		_ = pace.Sleep(ctx, time.Second)
	}
}

// finish returns how long the answer waited.
func (w *writer) finish(ctx context.Context) time.Duration {
	began, msg := time.Now(), chattest.Text("the answer")
	msg.Replaces = w.showing
	w.wait(ctx, chat.CallSend, pace.Needed)
	id, err := w.adapter.Send(ctx, w.to, msg)
	assert.NoError(w.t, err)
	waited := time.Since(began)
	if w.showing.Live != "" && w.wait(ctx, chat.CallDelete, pace.Spare) {
		assert.NoError(w.t, w.adapter.Delete(ctx, w.to, w.showing.Live))
	}
	for left := w.showing.Stream != "" && w.showing.Stream != id; left && w.wait(ctx, chat.CallEndStream, pace.Spare); {
		left = w.adapter.EndStream(ctx, w.to, w.showing.Stream, []string{id}) != nil
	}
	return waited
}

func TestFiftyAnswersAtOnceSlowOnlyThePreviews(t *testing.T) {
	for channels, longestWait := range map[int]time.Duration{1: 50 * time.Second, 10: 2 * time.Second} {
		t.Run(strconv.Itoa(channels)+" channels", func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				var groups []emulator.Chat
				for i := range channels {
					groups = append(groups, b.Group(b.bot, strconv.Itoa(i)))
				}
				writing, finished := context.WithTimeout(t.Context(), 6*time.Minute)
				defer finished()
				pacer := pace.New()
				var all sync.WaitGroup
				for i := range 50 {
					thread := b.Thread(groups[i%channels], "work")
					w := &writer{bubble: b, pacer: pacer, to: chattest.Address(thread)}
					all.Go(func() {
						w.preview(writing)
						assert.GreaterOrEqual(t, w.previews, 3, "every answer is previewed")
						assert.LessOrEqual(t, w.finish(t.Context()), longestWait, "only the limit on posts holds an answer")
						view := b.View(thread)
						if assert.Nil(t, view.Preview); assert.Len(t, view.Messages, 1) {
							assert.Equal(t, "the answer", view.Messages[0].Text)
						}
					})
				}
				all.Wait()
				assert.Greater(t, count(b, appends), 400)
				for _, call := range b.Calls() {
					require.False(t, call.Throttled, call.Method)
				}
			})
		})
	}
}
