package lanes_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat/lanes"
)

func add(t *testing.T, l *lanes.Lanes, lane string, store lanes.Store) <-chan struct{} {
	t.Helper()
	stored, err := l.Add(lane, store)
	require.NoError(t, err)
	return stored
}

func succeed(context.Context) error { return nil }

func fail(context.Context) error { return errors.New("the store is down") }

func TestALaneKeepsItsOrderThroughAnOutageAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := lanes.New(t.Context(), logr.Discard())
		defer l.Close()
		start := time.Now()
		var got []int
		var last <-chan struct{}
		for i := range 3 {
			last = add(t, l, "stuck", func(ctx context.Context) error {
				if i == 0 && time.Since(start) < time.Hour {
					return fail(ctx)
				}
				got = append(got, i)
				return nil
			})
		}
		<-add(t, l, "other", succeed)
		assert.Zero(t, time.Since(start))

		<-last
		assert.Equal(t, []int{0, 1, 2}, got)
		assert.Less(t, time.Since(start), time.Hour+6*time.Second)
		<-add(t, l, "stuck", succeed)
	})
}

func TestWaitingEventsAreBounded(t *testing.T) {
	l := lanes.New(t.Context(), logr.Discard())
	defer l.Close()
	for lane := range lanes.MaxInAll / lanes.MaxInLane {
		for range lanes.MaxInLane {
			add(t, l, strconv.Itoa(lane), fail)
		}
		_, err := l.Add(strconv.Itoa(lane), succeed)
		require.ErrorIs(t, err, lanes.ErrFull)
	}
	_, err := l.Add("another", succeed)
	assert.ErrorIs(t, err, lanes.ErrFull)
}

func TestCloseDropsWhatWaits(t *testing.T) {
	l := lanes.New(t.Context(), logr.Discard())
	add(t, l, "chat", fail)
	stored := add(t, l, "chat", succeed)
	l.Close()

	select {
	case <-stored:
		t.Error("an event overtook one that was never stored")
	default:
	}
	_, err := l.Add("chat", succeed)
	assert.ErrorIs(t, err, context.Canceled)
}
