package demo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parley-operator/parley/hack/emulator"
)

const replyTimeout = 2 * time.Minute

// terminal is a chat client for one direct chat of an emulator. It can only add to what it has printed.
type terminal struct {
	platform emulator.Emulator
	chat     emulator.Chat
	user     emulator.User
	out      io.Writer

	printed map[string]bool
	// streamed is the unfinished answer as far as it has been printed.
	streamed string
	// last is the latest whole message, whose preview may linger for a moment.
	last string
}

func newTerminal(platform emulator.Emulator, chat emulator.Chat, user emulator.User, out io.Writer) *terminal {
	return &terminal{platform: platform, chat: chat, user: user, out: out, printed: map[string]bool{}}
}

func lines(in io.Reader) <-chan string {
	typed := make(chan string)
	go func() {
		defer close(typed)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			typed <- scanner.Text()
		}
	}()
	return typed
}

// play says each line, and waits for the bot's reply to it.
func (t *terminal) play(ctx context.Context, script ...string) error {
	for _, line := range script {
		fmt.Fprintf(t.out, "\nyou> %s\n", line)
		t.platform.Say(t.chat, t.user, emulator.Post{Text: line})
		waiting, cancel := context.WithTimeout(ctx, replyTimeout)
		err := t.platform.Wait(waiting, t.refresh)
		cancel()
		if err != nil {
			return fmt.Errorf("no reply to %q: %w", line, err)
		}
	}
	return nil
}

// converse sends what is typed and prints what arrives, until either ends.
func (t *terminal) converse(ctx context.Context, typed <-chan string) error {
	fmt.Fprint(t.out, "\nyou> ")
	for {
		changed := t.platform.Changed()
		if t.refresh() {
			fmt.Fprint(t.out, "\nyou> ")
		}
		select {
		case line, open := <-typed:
			if !open {
				return nil
			}
			if err := t.enter(ctx, strings.TrimSpace(line)); err != nil {
				return err
			}
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

// enter presses the latest button with that label, or else says the line.
func (t *terminal) enter(ctx context.Context, line string) error {
	if line == "" {
		fmt.Fprint(t.out, "you> ")
		return nil
	}
	for _, msg := range slices.Backward(t.platform.View(t.chat).Messages) {
		if i := slices.IndexFunc(msg.Buttons, func(b emulator.Button) bool { return strings.EqualFold(b.Label, line) }); i >= 0 {
			notice, err := t.platform.Click(ctx, t.chat, t.user, msg.ID, msg.Buttons[i])
			fmt.Fprintf(t.out, "(%s)\n", notice)
			return err
		}
	}
	t.platform.Say(t.chat, t.user, emulator.Post{Text: line})
	return nil
}

// refresh prints what is new, and reports whether that included a whole message.
func (t *terminal) refresh() (replied bool) {
	view := t.platform.View(t.chat)
	for _, msg := range view.Messages {
		_, running := msg.Button("Stop")
		_, queued := msg.Button("Cancel")
		switch {
		case msg.From.ID != t.chat.Bot || t.printed[msg.ID] || queued:
		case running:
			// Where previews are edits, the text stands above the line with the state.
			if end := strings.LastIndex(msg.Text, "Working · "); end > 0 {
				t.preview(strings.TrimSpace(msg.Text[:end]))
			}
		default:
			t.finish(msg)
			replied = true
		}
	}
	if view.Preview != nil {
		t.preview(view.Preview.Text)
	}
	return replied
}

func (t *terminal) preview(text string) {
	if !strings.HasPrefix(t.last, text) {
		t.stream(text)
	}
}

func (t *terminal) stream(text string) {
	if more, continues := strings.CutPrefix(text, t.streamed); continues && more != "" {
		if t.streamed == "" {
			fmt.Fprint(t.out, "bot> ")
		}
		fmt.Fprint(t.out, strings.ReplaceAll(more, "\n", "\n     "))
		t.streamed = text
	}
}

func (t *terminal) finish(msg emulator.Message) {
	if !strings.HasPrefix(msg.Text, t.streamed) {
		fmt.Fprintln(t.out)
		t.streamed = ""
	}
	t.stream(msg.Text)
	fmt.Fprintln(t.out)
	if len(msg.Buttons) > 0 {
		fmt.Fprint(t.out, "    ")
		for _, button := range msg.Buttons {
			fmt.Fprintf(t.out, " [ %s ]", button.Label)
		}
		fmt.Fprintln(t.out)
	}
	t.printed[msg.ID], t.streamed, t.last = true, "", msg.Text
}
