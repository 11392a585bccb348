package telegram_test

import (
	"testing"

	"github.com/parley-operator/parley/bridge/chat/chattest"
)

// The bot's own commands stay tappable.
var rendering = chattest.Rendering{Links: []string{"/new", "/stop"}}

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
