package runner

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/wire"
)

// shutDownDuring tells the pod to end while a turn of the given length runs.
func shutDownDuring(h *harness, turn time.Duration) {
	h.turn = lasting(turn)
	h.play(&wire.Run{Id: "1"})
	h.runner.retire()
}

func TestIdleRunnerExitsAtOnce(t *testing.T) {
	withRunner(t, func(h *harness) {
		h.play(&wire.Run{Id: "1"})
		h.send(rest)
		h.runner.retire()
		assert.Zero(h, h.exitsAfter())
		assert.Equal(h, []string{"run s1", "close s1"}, h.called())
	})
}

func TestTurnHasTwentySecondsToFinish(t *testing.T) {
	for turn, outcome := range map[time.Duration]wire.Completed_Outcome{
		19 * time.Second: wire.Completed_OUTCOME_ANSWERED,
		21 * time.Second: wire.Completed_OUTCOME_INTERRUPTED,
	} {
		withRunner(t, func(h *harness) {
			shutDownDuring(h, turn)
			time.Sleep(20 * time.Second)
			h.reconnect()
			assert.Equal(h, outcome, h.play(&wire.Run{Id: "1"}).completed.GetOutcome())
			h.send(rest)
			assert.Zero(h, h.exitsAfter())
		})
	}
}

func TestUnwantedTurnEndsAtOnce(t *testing.T) {
	withRunner(t, func(h *harness) {
		shutDownDuring(h, time.Hour)
		h.send(rest)
		assert.Zero(h, h.exitsAfter())
	})
}

func TestAnswerWaitsForAManagerWithinThePodsGrace(t *testing.T) {
	withRunner(t, func(h *harness) {
		shutDownDuring(h, time.Second)
		h.stream.end()
		assert.InDelta(h, 28, h.exitsAfter().Seconds(), 1)
	})
	withRunner(t, func(h *harness) {
		shutDownDuring(h, time.Second)
		time.Sleep(2 * time.Second)
		h.stream.end()
		time.Sleep(15 * time.Second)
		h.reconnect()
		assert.NotNil(h, h.play(&wire.Run{Id: "1"}).completed, "the first manager heard it, but did not record it")
		assert.Equal(h, restGrace, h.exitsAfter())
	})
}

func TestNewRunIsDeclinedEachTime(t *testing.T) {
	withRunner(t, func(h *harness) {
		h.play(&wire.Run{Id: "1"})
		h.runner.retire()
		assert.Empty(h, h.play(&wire.Run{Id: "1"}).declined, "it has run")
		assert.Equal(h, []string{"2"}, h.play(&wire.Run{Id: "2"}).declined)
		h.reconnect()
		assert.Equal(h, []string{"2"}, h.play(&wire.Run{Id: "2"}).declined)
		assert.Equal(h, restGrace, h.exitsAfter())
		assert.Equal(h, []string{"run s1", "close s1"}, h.called())
	})
}

func TestEngineThatWillNotStopEndsThePod(t *testing.T) {
	withRunner(t, func(h *harness) {
		h.turn = func(context.Context, engine.Host) *wire.Completed {
			<-h.exited
			return nil
		}
		h.play(&wire.Run{Id: "1"})
		h.send(stop("1"))
		time.Sleep(stopGrace)
		assert.Equal(h, wire.Completed_OUTCOME_STOPPED, h.hear().completed.GetOutcome())
		h.send(rest)
		assert.Equal(h, leaveGrace, h.exitsAfter())
	})
}
