package claude_test

import (
	"testing"

	"github.com/parley-operator/parley/bridge/engine/claude"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
)

var subject = enginetest.Subject{New: claude.New, Program: "claude", Provider: "anthropic"}

func TestContract(t *testing.T) {
	t.Parallel()
	enginetest.Run(t, subject)
}

func BenchmarkFirstDelta(b *testing.B) { enginetest.Benchmark(b, subject) }
