package enginetest

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

// Benchmark measures the median time from Run to the first text, with a model that answers at once.
func Benchmark(b *testing.B, subject Subject) {
	b.Run("cold", func(b *testing.B) {
		firstDelta(b, subject, func(*Rig, engine.Engine) {})
	})
	b.Run("prepared", func(b *testing.B) {
		firstDelta(b, subject, func(_ *Rig, e engine.Engine) { require.NoError(b, e.Prepare(b.Context())) })
	})
	b.Run("follow-up", func(b *testing.B) {
		firstDelta(b, subject, func(rig *Rig, e engine.Engine) { rig.Ask(e, "hi", Deny) })
	})
}

func firstDelta(b *testing.B, subject Subject, setUp func(*Rig, engine.Engine)) {
	var times []time.Duration
	for b.Loop() {
		rig := NewRig(b, subject, model.Demo)
		opened := rig.Open()
		setUp(rig, opened)
		began := time.Now()
		host := &stopwatch{first: sync.OnceFunc(func() { times = append(times, time.Since(began)) })}
		completed := opened.Run(b.Context(), engine.Prompt{Text: "hi"}, host)
		require.Equal(b, wire.Completed_OUTCOME_ANSWERED, completed.GetOutcome(), completed.GetError())
		opened.Close()
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms/first-delta")
	b.ReportMetric(0, "ns/op") // It would count the set-up.
}

type stopwatch struct {
	Host
	first func()
}

// Text implements engine.Host.
func (s *stopwatch) Text(string) { s.first() }
