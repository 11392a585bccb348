package reply

import (
	"strings"
	"unicode/utf8"

	"github.com/parley-operator/parley/bridge/wire"
)

// tailBytes is more than any platform shows in one message.
const tailBytes = 32 << 10

// Text returns all that the agent has written so far.
func (r *Run) Text() string { return r.text.String() }

// Tail returns the end of the text as Markdown of bounded size, so that a preview costs the same
// however long the answer has grown.
func (r *Run) Tail() string { return r.tailFence + r.Text()[r.tailStart:] }

func (r *Run) write(delta string) {
	if r.text.Len()+len(delta) > wire.MaxAnswerBytes {
		return
	}
	r.text.WriteString(delta)
	tail := r.Text()[r.tailStart:]
	if len(tail) < 2*tailBytes {
		return
	}
	cut := len(tail) - tailBytes
	if line := strings.LastIndexByte(tail[:cut], '\n'); line >= cut/2 {
		cut = line + 1
	}
	for !utf8.RuneStart(tail[cut]) {
		cut++
	}
	r.tailStart += cut
	r.tailFence = openFence(r.tailFence, tail[:cut])
}

// openFence returns the line that opened the code block in which text ends, given the one in which it begins.
func openFence(open, text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		fence := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case len(fence) < 3 || len(line) > 100:
		case open == "":
			open = line + "\n"
		case fence == line && strings.HasPrefix(fence, open[:len(open)-len(strings.TrimLeft(open, "`~"))]):
			open = ""
		}
	}
	return open
}
