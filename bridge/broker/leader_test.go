package broker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/metadata"

	"github.com/parley-operator/parley/bridge/wire"
)

func TestOlderTermIsIgnoredOnlyForAWhile(t *testing.T) {
	var l leader
	start := time.Now()
	accept := func(term string, after time.Duration) error {
		return l.accept(metadata.Pairs(wire.TermHeader, term), start.Add(after))
	}
	assert.NoError(t, accept("200", 0))
	assert.NoError(t, accept("200", 10*time.Second))
	assert.ErrorContains(t, accept("100", 39*time.Second), "older")
	assert.NoError(t, accept("100", 40*time.Second), "a successor whose clock is behind")
	assert.NoError(t, accept("150", 41*time.Second), "and its own successor")
	assert.ErrorContains(t, accept("soon", time.Hour), wire.TermHeader)
	assert.ErrorContains(t, l.accept(metadata.MD{}, start), wire.TermHeader)
}

func TestRetriesAreQuickThroughAFailoverAndGentleAfter(t *testing.T) {
	assert.LessOrEqual(t, retryDelay(0), 5*time.Millisecond)
	assert.InDelta(t, 90, retryDelay(time.Second).Milliseconds(), 15)
	assert.LessOrEqual(t, retryDelay(25*time.Second), 250*time.Millisecond)
	assert.InDelta(t, 1750, retryDelay(time.Hour).Milliseconds(), 250)
}
