package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/parley-operator/parley/hack/emulator"
)

const (
	maxPoll      = 50 * time.Second
	maxBatch     = 100
	clickLasts   = 150 * time.Second
	maxNoticeLen = 200
)

// update is an event in a bot's queue.
type update struct {
	id int64
	// kind is the field of Update that holds the payload, such as "message".
	kind    string
	payload json.RawMessage
}

// MarshalJSON writes an Update.
func (u update) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `{"update_id":%d,%q:%s}`, u.id, u.kind, u.payload), nil
}

// click is a button press that awaits its answer.
type click struct {
	at     time.Time
	notice chan string
}

// enqueue gives an update its id. As on Telegram, the filter in force now decides whether it is kept.
func (a *account) enqueue(event update) {
	if len(a.allowed) > 0 && !slices.Contains(a.allowed, event.kind) {
		return
	}
	event.id = a.nextUpdate
	a.nextUpdate++
	a.queue = append(a.queue, event)
}

// Unacknowledged implements emulator.Observer.
func (s *Server) Unacknowledged(bot emulator.Bot) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.bots[bot.ID].queue)
}

func (s *Server) getUpdates(req *request) (any, *refusal) {
	bot := req.bot
	if bot.webhook {
		return nil, refuse(http.StatusConflict,
			"can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	if req.form.Has("allowed_updates") {
		allowed, refused := parameter[[]string](req, "allowed_updates")
		if refused != nil {
			return nil, refused
		}
		bot.allowed = allowed
	}
	bot.confirm(req.number("offset"))
	if timeout := time.Duration(req.number("timeout")) * time.Second; timeout > 0 && len(bot.queue) == 0 {
		if refused := s.longPoll(req, s.Now().Add(min(timeout, maxPoll))); refused != nil {
			return nil, refused
		}
	}
	limit := min(cmp.Or(max(req.number("limit"), 0), maxBatch), maxBatch, len(bot.queue))
	return append([]update{}, bot.queue[:limit]...), nil
}

// confirm forgets the updates before an offset. A negative offset counts from the queue's end.
func (a *account) confirm(offset int) {
	if offset < 0 {
		a.queue = a.queue[max(0, len(a.queue)+offset):]
	}
	a.queue = slices.DeleteFunc(a.queue, func(u update) bool { return u.id < int64(offset) })
}

// longPoll takes the place of any poll that is open, and waits for an update without the lock.
func (s *Server) longPoll(req *request, deadline time.Time) *refusal {
	bot := req.bot
	bot.waiting = req
	defer func() {
		if bot.waiting == req {
			bot.waiting = nil
		}
	}()
	s.Notify()
	for {
		left := deadline.Sub(s.Now())
		switch {
		case bot.revoked:
			return refuse(http.StatusUnauthorized, "")
		case bot.webhook:
			return refuse(http.StatusConflict, "terminated by setWebhook request")
		case bot.waiting != req:
			return refuse(http.StatusConflict,
				"terminated by other getUpdates request; make sure that only one bot instance is running")
		case len(bot.queue) > 0 || left <= 0 || req.ctx.Err() != nil:
			return nil
		}
		s.sleep(req.ctx, left)
	}
}

func (s *Server) sleep(ctx context.Context, longest time.Duration) {
	changed := s.Changed()
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	case <-time.After(longest):
	}
}

func (s *Server) answerCallbackQuery(req *request) (any, *refusal) {
	id, notice := req.form.Get("callback_query_id"), req.form.Get("text")
	pressed := req.bot.clicks[id]
	if pressed == nil || s.Now().Sub(pressed.at) > clickLasts {
		return nil, badRequest("query is too old and response timeout expired or query ID is invalid")
	}
	if utf8.RuneCountInString(notice) > maxNoticeLen {
		return nil, badRequest("MESSAGE_TOO_LONG")
	}
	delete(req.bot.clicks, id)
	req.call.Text = notice
	pressed.notice <- notice
	return true, nil
}
