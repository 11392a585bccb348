package discord

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parley-operator/parley/hack/emulator"
)

const (
	identifyPath = "/socket"
	resumePath   = "/socket/resume"
	dailyLogins  = 1000
	// sessionLasts is how long a session without a connection can be resumed.
	sessionLasts = 3 * time.Minute
)

// The gateway's opcodes.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatACK   = 11
)

// The intents that a bot needs to hear everything.
const (
	intentGuilds         = 1 << 0
	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	intentContent        = 1 << 15
	neededIntents        = intentGuilds | intentGuildMessages | intentDirectMessages | intentContent
)

type account struct {
	user
	token, application string
	revoked            bool
	guilds             map[string]*guild
	direct             map[string]*channel
	nonces             map[string]*message
	commands           []command
	sessions           map[string]*session

	logins        int
	loginsReset   time.Time
	withoutIntent bool
	closesResumes bool
}

// event is a frame from the gateway.
type event struct {
	Op     int             `json:"op"`
	Number int             `json:"s,omitempty"`
	Name   string          `json:"t,omitempty"`
	Data   json.RawMessage `json:"d"`
}

func newEvent(name string, data any) event {
	return event{Op: opDispatch, Name: name, Data: emulator.Encode(data)}
}

type session struct {
	intents int
	events  []event
	// written counts the events that have been put on a connection.
	written int
	socket  *socket
	left    time.Time
}

type socket struct {
	*emulator.Conn
	request *http.Request
	bot     *account
	id      string
	// stalled is true of a connection that stays open and carries nothing.
	stalled bool
}

func (k *socket) send(e event) { k.Write(websocket.TextMessage, emulator.Encode(e)) }

func (a *account) dispatch(e event) {
	for _, session := range a.sessions {
		if session.intents&neededIntents == neededIntents {
			session.dispatch(e)
		}
	}
}

func (s *session) dispatch(e event) {
	e.Number = len(s.events) + 1
	s.events = append(s.events, e)
	for ; s.socket != nil && !s.socket.stalled && s.written < len(s.events); s.written++ {
		s.socket.send(s.events[s.written])
	}
}

func (s *Server) botWith(token string) *account {
	for _, bot := range s.bots {
		if bot.token == token && !bot.revoked {
			return bot
		}
	}
	return nil
}

func (s *Server) getGateway(req *request) (any, *refusal) {
	type limit struct {
		Total          int   `json:"total"`
		Remaining      int   `json:"remaining"`
		ResetAfter     int64 `json:"reset_after"`
		MaxConcurrency int   `json:"max_concurrency"`
	}
	s.renewLogins(req.bot)
	return struct {
		URL    string `json:"url"`
		Shards int    `json:"shards"`
		Limit  limit  `json:"session_start_limit"`
	}{emulator.SocketURL(req.Request, identifyPath), 1, limit{dailyLogins, req.bot.logins, req.bot.loginsReset.Sub(s.Now()).Milliseconds(), 1}}, nil
}

func (s *Server) renewLogins(bot *account) {
	if !s.Now().Before(bot.loginsReset) {
		bot.logins, bot.loginsReset = dailyLogins, s.Now().Add(24*time.Hour)
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := emulator.Accept(w, r)
	if err != nil {
		return
	}
	k := &socket{Conn: conn, request: r}
	s.change(func() {
		s.open++
		if r.FormValue("v") != "10" || r.FormValue("encoding") != "json" {
			k.Close(4012, "Invalid API version")
		}
		k.send(event{Op: opHello, Data: emulator.Encode(struct {
			Interval int64 `json:"heartbeat_interval"`
		}{s.heartbeat.Milliseconds()})})
	})
	for err == nil {
		var data []byte
		if data, err = k.Read(); err == nil {
			s.change(func() { s.receive(k, data) })
		}
	}
	s.change(func() {
		s.open--
		if k.bot == nil || k.bot.sessions[k.id] == nil || k.bot.sessions[k.id].socket != k {
			return
		}
		k.bot.sessions[k.id].socket, k.bot.sessions[k.id].left = nil, s.Now()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok && (closed.Code == 1000 || closed.Code == 1001) {
			delete(k.bot.sessions, k.id)
		}
	})
}

// change applies a change with the lock held, and wakes those who wait.
func (s *Server) change(apply func()) {
	defer s.Notify()
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

// greeting is the data of an identify or a resume.
type greeting struct {
	Token   string `json:"token"`
	Intents int    `json:"intents"`
	Session string `json:"session_id"`
	Seq     int    `json:"seq"`
}

func (s *Server) receive(k *socket, data []byte) {
	frame, refused := decode[event](data)
	switch {
	case k.stalled:
	case refused != nil:
		k.Close(4002, "Decode error")
	case frame.Op == opHeartbeat:
		k.send(event{Op: opHeartbeatACK})
		s.Record(emulator.Call{Kind: emulator.CallOther, Method: "heartbeat"})
	case frame.Op != opIdentify && frame.Op != opResume:
		k.Close(4001, "Unknown opcode")
	case k.bot != nil:
		k.Close(4005, "Already authenticated")
	default:
		call, greet := emulator.Call{Kind: emulator.CallReceive, Method: "identify"}, s.identify
		if frame.Op == opResume {
			call.Method, greet = "resume", s.resume
		}
		g, _ := decode[greeting](frame.Data)
		if bot := s.botWith(g.Token); bot == nil {
			call.Refusal = k.refuse(4004, "Authentication failed")
		} else {
			call.Bot, call.Refusal = bot.ID, greet(k, bot, g)
		}
		s.Record(call)
	}
}

func (k *socket) refuse(code int, reason string) string {
	k.Close(code, reason)
	return reason
}

func (k *socket) invalidate() string {
	k.send(event{Op: opInvalidSession, Data: emulator.Encode(false)})
	return "Invalid session"
}

func (s *Server) identify(k *socket, bot *account, g greeting) (refusal string) {
	s.renewLogins(bot)
	if bot.logins--; bot.logins < 0 {
		bot.revoked = true
		return k.refuse(4004, "Authentication failed")
	}
	if bot.withoutIntent && g.Intents&intentContent != 0 {
		return k.refuse(4014, "Disallowed intent(s)")
	}
	if s.Admit(emulator.Limit{Key: "identify/" + bot.ID, Calls: 1, Per: 5 * time.Second}) > 0 {
		return k.invalidate()
	}
	session := &session{intents: g.Intents, socket: k}
	k.bot, k.id = bot, rand.Text()
	bot.sessions[k.id] = session
	session.dispatch(newEvent("READY", struct {
		User        user    `json:"user"`
		Session     string  `json:"session_id"`
		ResumeURL   string  `json:"resume_gateway_url"`
		Application listing `json:"application"`
	}{bot.user, k.id, emulator.SocketURL(k.request, resumePath), listing{ID: bot.application}}))
	for _, id := range slices.Sorted(maps.Keys(bot.guilds)) {
		session.dispatch(newEvent("GUILD_CREATE", bot.guilds[id].created()))
	}
	return ""
}

func (s *Server) resume(k *socket, bot *account, g greeting) (refusal string) {
	session := bot.sessions[g.Session]
	switch {
	case bot.closesResumes:
		return k.refuse(4000, "Unknown error")
	case session == nil, k.request.URL.Path != resumePath, session.socket == nil && s.Now().Sub(session.left) > sessionLasts:
		return k.invalidate()
	case g.Seq > len(session.events):
		return k.refuse(4007, "Invalid seq")
	}
	k.bot, k.id = bot, g.Session
	session.socket, session.written = k, g.Seq
	session.dispatch(newEvent("RESUMED", struct{}{}))
	return ""
}
