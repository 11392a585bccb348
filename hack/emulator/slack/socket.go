package slack

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parley-operator/parley/hack/emulator"
)

const (
	socketPath = "/link/"
	pingEvery  = 5 * time.Second
	// retryCheck is how often a socket looks for retries that have come due.
	retryCheck = 250 * time.Millisecond
)

// retries are the waits before an unacknowledged event is offered again. Connecting hastens none of them.
var retries = []time.Duration{3 * time.Second, time.Minute, 5 * time.Minute}

// event is something that an app has yet to acknowledge, under any of the ids that it was sent with.
type event struct {
	kind      string
	payload   json.RawMessage
	envelopes []string
	attempts  int
	// due is the time of the next attempt, or zero after the last.
	due          time.Time
	acknowledged bool
	response     string
}

type socket struct {
	*emulator.Conn
	stalled bool
}

func (s *socket) send(frame object) {
	if !s.stalled {
		s.Write(websocket.TextMessage, emulator.Encode(frame))
	}
}

func (s *Server) openConnection(req *request) (object, *refusal) {
	ticket := rand.Text()
	req.app.tickets[ticket] = true
	return object{"url": emulator.SocketURL(req.http, socketPath+"?ticket="+ticket)}, nil
}

// offer makes the first attempt at an event.
func (s *Server) offer(a *app, e *event) *event {
	a.pending = append(a.pending, e)
	s.attempt(a, e, s.Now())
	s.Notify()
	return e
}

// attempt sends an event to the newest socket. Without one, the attempt is spent all the same.
func (s *Server) attempt(a *app, e *event, at time.Time) {
	if len(a.sockets) > 0 {
		id, to := rand.Text(), a.sockets[len(a.sockets)-1]
		envelope := object{"envelope_id": id, "type": e.kind, "payload": e.payload, "accepts_response_payload": e.kind == "slash_commands"}
		if envelope["retry_attempt"] = e.attempts; e.attempts > 0 {
			envelope["retry_reason"] = "timeout"
		}
		e.envelopes = append(e.envelopes, id)
		to.send(envelope)
	}
	if e.due = (time.Time{}); e.kind == "events_api" && e.attempts < len(retries) {
		e.due = at.Add(retries[e.attempts])
	}
	e.attempts++
}

// retry makes the attempts that have come due.
func (s *Server) retry(a *app) {
	now := s.Now()
	for _, e := range a.pending {
		for !e.due.IsZero() && !e.due.After(now) {
			s.attempt(a, e, e.due)
		}
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	a := s.redeem(r.FormValue("ticket"))
	if a == nil {
		http.Error(w, "invalid ticket", http.StatusUnauthorized)
		return
	}
	conn, err := emulator.Accept(w, r)
	if err != nil {
		return
	}
	open, bot := &socket{Conn: conn}, emulator.Bot{User: a.user}
	s.withApp(bot, func(a *app) {
		s.retry(a)
		a.sockets = append(a.sockets, open)
		open.send(object{"type": "hello", "num_connections": len(a.sockets)})
	})
	go s.keepTime(a, open)
	for frame, err := conn.Read(); err == nil; frame, err = conn.Read() {
		s.withApp(bot, func(a *app) { a.acknowledge(frame) })
	}
	s.withApp(bot, func(a *app) {
		a.sockets = slices.DeleteFunc(a.sockets, func(other *socket) bool { return other == open })
	})
}

func (s *Server) redeem(ticket string) *app {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.apps {
		if a.tickets[ticket] && !a.revoked {
			delete(a.tickets, ticket)
			return a
		}
	}
	return nil
}

func (a *app) acknowledge(frame []byte) {
	var ack struct {
		ID      string `json:"envelope_id"`
		Payload struct{ Text string }
	}
	_ = json.Unmarshal(frame, &ack) // Slack ignores what it cannot read.
	if i := slices.IndexFunc(a.pending, func(e *event) bool { return slices.Contains(e.envelopes, ack.ID) }); i >= 0 {
		a.pending[i].acknowledged, a.pending[i].response = true, ack.Payload.Text
		a.pending = slices.Delete(a.pending, i, i+1)
	}
}

// keepTime sends pings and retries until the socket ends.
func (s *Server) keepTime(a *app, to *socket) {
	for checks, pings := time.Tick(retryCheck), time.Tick(pingEvery); ; {
		ping := false
		select {
		case <-checks:
		case <-pings:
			ping = true
		case <-to.Done():
			return
		}
		s.mu.Lock()
		if s.retry(a); ping && !to.stalled {
			to.Write(websocket.PingMessage, nil)
		}
		s.mu.Unlock()
	}
}

func (s *Server) responseTo(e *event) (response string, acknowledged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return e.response, e.acknowledged
}

// Unacknowledged implements emulator.Observer.
func (s *Server) Unacknowledged(bot emulator.Bot) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.apps[bot.ID].pending)
}

// Sockets counts a bot's open connections.
func (s *Server) Sockets(bot emulator.Bot) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.apps[bot.ID].sockets)
}

// Disconnect implements emulator.Socketed.
func (s *Server) Disconnect(bot emulator.Bot) { s.withApp(bot, (*app).disconnect) }

func (a *app) disconnect() {
	for _, open := range a.sockets {
		open.Drop()
	}
	a.sockets = nil
}

// Forget implements emulator.Socketed.
func (s *Server) Forget(bot emulator.Bot) { s.withApp(bot, func(a *app) { a.pending = nil }) }

// Stall leaves a bot's connections open, but sends nothing more on them, not even pings.
func (s *Server) Stall(bot emulator.Bot) {
	s.withApp(bot, func(a *app) {
		for _, open := range a.sockets {
			open.stalled = true
		}
	})
}

// Refresh asks a bot to replace its connections, as Slack does every few hours.
func (s *Server) Refresh(bot emulator.Bot) {
	s.withApp(bot, func(a *app) {
		for _, open := range a.sockets {
			open.send(object{"type": "disconnect", "reason": "refresh_requested"})
		}
	})
}
