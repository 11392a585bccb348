package pace

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
)

var shared = []chat.Budget{{Key: "workspace", Every: time.Second, Burst: 3}}

func TestPreviewsTakeTurnsAndNeverDelayAnAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer := New()
		ctx, cancel := context.WithCancel(t.Context())
		var streams sync.WaitGroup
		shown := make([]int, 50)
		for i := range shown {
			streams.Go(func() {
				for pacer.Wait(ctx, shared, Spare) == nil {
					shown[i]++
				}
			})
		}
		for range 20 {
			time.Sleep(7 * time.Second)
			began := time.Now()
			require.NoError(t, pacer.Wait(ctx, shared, Needed))
			assert.Zero(t, time.Since(began))
		}
		cancel()
		streams.Wait()

		total := 20
		for _, count := range shown {
			assert.GreaterOrEqual(t, count, 2)
			total += count
		}
		assert.LessOrEqual(t, total, 3+140)
	})
}

func TestHoldStopsOnlyTheNarrowestBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer, began := New(), time.Now()
		budgets := func(key string) []chat.Budget {
			return []chat.Budget{{Key: key, Every: time.Second, Burst: 1}, shared[0]}
		}
		pacer.Hold(budgets("held"), began.Add(2*time.Minute))

		require.NoError(t, pacer.Wait(t.Context(), budgets("other"), Needed))
		assert.Zero(t, time.Since(began))
		require.NoError(t, pacer.Wait(t.Context(), budgets("held"), Needed))
		assert.Equal(t, 2*time.Minute, time.Since(began))
	})
}
