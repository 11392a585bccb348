package slack

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/parley-operator/parley/bridge/chat"
)

// Slack limits each method for the whole workspace, by the minute. A bucket admits its burst on top of
// its rate, so the two together stay below the limit. An answer needs only chat.postMessage, on which
// no stream draws.

// openOrStop is for chat.startStream and for chat.stopStream, which allow 20 a minute each.
var openOrStop = chat.Budget{Key: "end stream", Every: 6500 * time.Millisecond, Burst: 10}

// Budgets implements chat.Adapter.
func (a *adapter) Budgets(call chat.Call, to chat.Address) []chat.Budget {
	// Of 50 edits and of 50 deletions a minute, ten each are left for the quota.
	deletions := chat.Budget{Key: "delete", Every: 2100 * time.Millisecond, Burst: 10}
	switch call {
	case chat.CallSend:
		// One message a second in a channel, with short bursts, and several hundred a minute in all.
		return []chat.Budget{{Key: "post/" + to.Chat, Every: time.Second, Burst: 6}, {Key: "post", Every: 250 * time.Millisecond, Burst: 50}}
	case chat.CallEdit:
		return []chat.Budget{{Key: "edit", Every: 2100 * time.Millisecond, Burst: 10}}
	case chat.CallDelete:
		return []chat.Budget{deletions}
	case chat.CallStream:
		// 100 appends a minute.
		return []chat.Budget{{Key: "append", Every: streamPace, Burst: 10}}
	case chat.CallEndStream:
		return []chat.Budget{openOrStop, deletions}
	default:
		// A stream that cannot open at once is refused, since edits then show the first word sooner.
		return nil
	}
}

// quota counts the requests that Budgets cannot: those that only the adapter knows it will make.
type quota struct {
	open, stop, edit, delete *rate.Limiter
	names, scouts, threads   *rate.Limiter
}

func newQuota() quota {
	limiter := func(every time.Duration, burst int) *rate.Limiter { return rate.NewLimiter(rate.Every(every), burst) }
	return quota{
		open: limiter(openOrStop.Every, openOrStop.Burst), stop: limiter(openOrStop.Every, openOrStop.Burst),
		edit: limiter(12*time.Second, 5), delete: limiter(12*time.Second, 5),
		names: limiter(time.Second, 39),
		// Catching up leaves some of the 50 reads a minute to answers and quotations.
		scouts: limiter(6*time.Second, 20), threads: limiter(3*time.Second, 20),
	}
}

// take takes a token from each limiter, if none is short of one.
func take(limiters ...*rate.Limiter) bool {
	return !slices.ContainsFunc(limiters, func(l *rate.Limiter) bool { return l.Tokens() < 1 }) &&
		!slices.ContainsFunc(limiters, func(l *rate.Limiter) bool { return !l.Allow() })
}
