package chattest

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/hack/emulator"
)

// caller makes calls as fast as the budgets allow. It waits by moving the emulator's clock.
type caller struct {
	*Rig
	buckets map[string]*rate.Limiter
	// latest is the last message sent in each chat.
	latest map[emulator.Chat]string
	// streams is the open preview in each chat.
	streams map[emulator.Chat]string
	calls   int
	waited  time.Duration
}

func newCaller(r *Rig) *caller {
	return &caller{Rig: r, buckets: map[string]*rate.Limiter{}, latest: map[emulator.Chat]string{}, streams: map[emulator.Chat]string{}}
}

func (c *caller) wait(call chat.Call, to chat.Address) {
	for _, budget := range c.Adapter.Budgets(call, to) {
		if c.buckets[budget.Key] == nil {
			c.buckets[budget.Key] = rate.NewLimiter(rate.Every(budget.Every), budget.Burst)
		}
		now := c.Emulator.Now()
		delay := c.buckets[budget.Key].ReserveN(now, 1).DelayFrom(now)
		c.waited += delay
		c.Emulator.Advance(delay)
	}
}

// place skips a call that the adapter does not offer at that address.
func (c *caller) place(call chat.Call, in emulator.Chat) {
	c.t.Helper()
	typist, types := c.Adapter.(chat.Typist)
	streamer, streams := c.Adapter.(chat.Streamer)
	ctx, to := c.t.Context(), Address(in)
	if call == chat.CallTyping && !types || call == chat.CallStream && (!streams || !streamer.CanStream(to)) {
		return
	}
	if call == chat.CallStream && c.streams[in] == "" {
		c.wait(chat.CallOpenStream, to)
	} else {
		c.wait(call, to)
	}
	c.calls++
	msg := Text("call " + strconv.Itoa(c.calls))
	var err error
	switch call {
	case chat.CallSend:
		c.latest[in], err = c.Adapter.Send(ctx, to, msg)
	case chat.CallEdit:
		err = c.Adapter.Edit(ctx, to, c.latest[in], msg)
	case chat.CallDelete:
		err = c.Adapter.Delete(ctx, to, c.latest[in])
	case chat.CallTyping:
		_, err = typist.Typing(ctx, to)
	case chat.CallStream:
		var shown chat.Streamed
		growing := Text(strings.Repeat("a ", c.calls)).Content
		shown, err = streamer.Stream(ctx, to, chat.Preview{Key: in.ID + in.Thread, Content: growing, Handle: c.streams[in], For: c.User.ID})
		c.streams[in] = shown.Handle
	}
	require.NoError(c.t, err, "call %d, after waiting %s in all", c.calls, c.waited)
}

func budgets(t *testing.T, r *Rig) {
	group := r.Emulator.Group(r.Bot, "team")
	threads := []emulator.Chat{r.Emulator.Thread(group, "one"), r.Emulator.Thread(group, "two")}
	var crowd []emulator.Chat
	for i := range 20 {
		crowd = append(crowd, r.Emulator.Direct(r.Bot, r.Emulator.AddUser("user"+strconv.Itoa(i))))
	}
	c := newCaller(r)
	for _, chats := range [][]emulator.Chat{{r.Direct}, threads, crowd} {
		for _, calls := range [][]chat.Call{
			{chat.CallSend, chat.CallEdit}, {chat.CallSend, chat.CallDelete}, {chat.CallTyping, chat.CallStream},
		} {
			r.Emulator.Advance(time.Hour) // Full buckets are the worst case.
			for i := range 80 {
				for _, call := range calls {
					c.place(call, chats[i%len(chats)])
				}
			}
		}
	}
	assert.Positive(t, c.waited)
}

func burst(t *testing.T, r *Rig) {
	for _, in := range []emulator.Chat{r.Direct, r.Emulator.Group(r.Bot, "team")} {
		r.Emulator.Advance(time.Hour)
		c := newCaller(r)
		for range 2 {
			for _, call := range []chat.Call{chat.CallTyping, chat.CallStream, chat.CallSend, chat.CallEdit} {
				c.place(call, in)
			}
		}
		assert.Zero(t, c.waited)
	}
}
