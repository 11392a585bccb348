package discord

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/disgoorg/disgo/gateway"
	"github.com/gorilla/websocket"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/transport"
	"github.com/parley-operator/parley/bridge/pace"
)

const (
	intents = gateway.IntentGuilds | gateway.IntentGuildMessages | gateway.IntentDirectMessages | gateway.IntentMessageContent
	// ackWithin is how long Discord has to acknowledge a heartbeat.
	ackWithin = 5 * time.Second
	// maxFrameBytes leaves room for a large server with all its channels and threads.
	maxFrameBytes = 64 << 20
)

// errReconnect is routine: Discord asks for it every few hours.
var errReconnect = &chat.Error{Failure: chat.Unavailable, Message: "Discord keeps asking the bot to connect again"}

// frame is a message from the gateway.
type frame struct {
	Op     gateway.Opcode    `json:"op"`
	Number int               `json:"s"`
	Type   gateway.EventType `json:"t"`
	Data   json.RawMessage   `json:"d"`
}

// socket is one connection to the gateway. The SDK's own reconnects without limit whenever Discord asks,
// even after it is closed, and misses a dead connection.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
	// seen is the number of the latest event, which heartbeats carry.
	seen atomic.Int64
}

// serve holds a connection until it fails or ctx ends, and returns how long it lasted.
func (l *listener) serve(ctx context.Context, address string) (time.Duration, error) {
	if strings.HasPrefix(l.base, "https:") && !strings.HasPrefix(address, "wss:") {
		return 0, l.http.Fail(chat.Unavailable, "Discord named a gateway without TLS, which would expose the token")
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: transport.ConnectTimeout}
	conn, _, err := dialer.DialContext(ctx, address+"?v=10&encoding=json", nil) //nolint:bodyclose // The dialer has closed it.
	if err != nil {
		return 0, l.http.Fail(chat.Unavailable, "cannot reach Discord's gateway: "+err.Error())
	}
	conn.SetReadLimit(maxFrameBytes)
	s, opened := &socket{conn: conn}, time.Now()
	s.seen.Store(int64(l.session.handled))
	// A normal closure ends the session, and any other keeps it for resuming.
	defer s.close(websocket.CloseServiceRestart)
	defer context.AfterFunc(ctx, func() { s.close(websocket.CloseNormalClosure) })()

	err = l.converse(ctx, s)
	return time.Since(opened), l.explainEnd(err)
}

func (l *listener) converse(ctx context.Context, s *socket) error {
	interval, err := s.awaitHello()
	if err != nil {
		return err
	}
	if err := s.send(l.greeting()); err != nil {
		return err
	}
	beating, stop := context.WithCancel(ctx)
	defer stop()
	l.background.Go(func() { s.keepBeating(beating, interval) })

	// The deadline is the watchdog: only an acknowledged heartbeat moves it.
	err = s.expectWithin(interval + ackWithin)
	for err == nil {
		var event frame
		if err := s.conn.ReadJSON(&event); err != nil {
			return err
		}
		switch event.Op {
		case gateway.OpcodeDispatch:
			s.seen.Store(int64(event.Number))
			if err = l.dispatch(ctx, event); err == nil {
				l.session.handled = event.Number
			}
		case gateway.OpcodeHeartbeatACK:
			err = s.expectWithin(interval + ackWithin)
		case gateway.OpcodeHeartbeat:
			err = s.beat()
		case gateway.OpcodeReconnect:
			err = errReconnect
		case gateway.OpcodeInvalidSession:
			if err = errReconnect; string(event.Data) != "true" {
				l.session = session{}
			}
		default:
		}
	}
	return err
}

// greeting resumes the session, or else starts one.
func (l *listener) greeting() gateway.Message {
	if l.session.ID != "" {
		return gateway.Message{Op: gateway.OpcodeResume, D: gateway.MessageDataResume{Token: l.token, SessionID: l.session.ID, Seq: l.session.handled}}
	}
	l.identified = l.now()
	return gateway.Message{Op: gateway.OpcodeIdentify, D: gateway.MessageDataIdentify{
		Token: l.token, Intents: intents, Properties: gateway.IdentifyCommandDataProperties{OS: runtime.GOOS, Browser: "parley", Device: "parley"},
	}}
}

// explainEnd classifies the end of a connection, and forgets a session that cannot be resumed.
func (l *listener) explainEnd(err error) error {
	if errors.Is(err, errReconnect) {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return l.http.Fail(chat.Unavailable, "Discord's gateway stopped answering")
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		switch code := gateway.CloseEventCodeByCode(closed.Code); {
		case code == gateway.CloseEventCodeAuthenticationFailed:
			return l.http.Fail(chat.Unauthorized, rejectedToken)
		case code == gateway.CloseEventCodeDisallowedIntent:
			return l.http.Fail(chat.Unauthorized, "the bot lacks the Message Content intent: turn it on under Privileged Gateway Intents on the Developer Portal's Bot page")
		case !code.Reconnect:
			return l.http.Fail(chat.Unauthorized, "Discord will not let the bot connect: "+code.Description)
		case code == gateway.CloseEventCodeInvalidSeq, code == gateway.CloseEventCodeSessionTimed:
			l.session = session{}
		}
	}
	return l.http.Fail(chat.Unavailable, "the connection to Discord ended: "+err.Error())
}

// awaitHello returns the time between heartbeats.
func (s *socket) awaitHello() (time.Duration, error) {
	var first frame
	if err := errors.Join(s.expectWithin(transport.ConnectTimeout), s.conn.ReadJSON(&first)); err != nil {
		return 0, err
	}
	var hello gateway.MessageDataHello
	if first.Op == gateway.OpcodeHello && json.Unmarshal(first.Data, &hello) == nil && hello.HeartbeatInterval > 0 {
		return time.Duration(hello.HeartbeatInterval) * time.Millisecond, nil
	}
	return 0, errReconnect
}

func (s *socket) expectWithin(limit time.Duration) error {
	return s.conn.SetReadDeadline(time.Now().Add(limit))
}

// keepBeating leaves a failed write for the reader to notice.
func (s *socket) keepBeating(ctx context.Context, interval time.Duration) {
	for wait := rand.N(interval); pace.Sleep(ctx, wait) == nil && s.beat() == nil; {
		wait = interval
	}
}

func (s *socket) beat() error {
	return s.send(gateway.Message{Op: gateway.OpcodeHeartbeat, D: gateway.MessageDataHeartbeat(s.seen.Load())})
}

func (s *socket) send(message gateway.Message) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return errors.Join(s.conn.SetWriteDeadline(time.Now().Add(ackWithin)), s.conn.WriteJSON(message))
}

func (s *socket) close(code int) {
	// Both fail only on a connection that has ended anyway.
	_ = s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
	_ = s.conn.Close()
}
