package feishu

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/transport"
)

const (
	defaultPingInterval = 2 * time.Minute
	// pongGrace is how late a pong may be before the connection is taken for dead.
	pongGrace     = 5 * time.Second
	maxFrameBytes = 1 << 20
	// maxPieces bounds the frames of one event, and maxPartial the events that lack some.
	maxPieces  = 64
	maxPartial = 8
)

// socket is one long connection, in the SDK's frames. The SDK's own client is not used: it loses the
// order of events, fails those that have no handler, and leaves a goroutine behind.
type socket struct {
	conn         *websocket.Conn
	service      int32
	pingInterval time.Duration
	partial      map[string][][]byte
	writing      sync.Mutex
}

func (a *adapter) dial(ctx context.Context) (*socket, error) {
	var endpoint larkws.EndpointResp
	credentials := larkws.BootstrapRequest{AppID: a.client.sdk.AppId, AppSecret: a.client.sdk.AppSecret}
	if err := a.client.logIn(ctx, larkws.GenEndpointUri, credentials, &endpoint); err != nil {
		return nil, err
	}
	if endpoint.Data == nil {
		return nil, errNoData
	}
	address, err := url.Parse(endpoint.Data.Url)
	if err != nil {
		return nil, errNoData // The parser's error would quote the URL's ticket.
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: transport.ConnectTimeout}
	conn, resp, err := dialer.DialContext(ctx, endpoint.Data.Url, nil)
	if resp != nil {
		defer resp.Body.Close()
	}
	if err != nil {
		return nil, a.client.Fail(explainHandshake(resp, err))
	}
	conn.SetReadLimit(maxFrameBytes)
	service, _ := strconv.ParseInt(address.Query().Get(larkws.ServiceID), 10, 32)
	s := &socket{conn: conn, service: int32(service), pingInterval: defaultPingInterval, partial: map[string][][]byte{}}
	if config := endpoint.Data.ClientConfig; config != nil && config.PingInterval > 0 {
		s.pingInterval = time.Duration(config.PingInterval) * time.Second
	}
	return s, nil
}

func explainHandshake(resp *http.Response, err error) (chat.Failure, string) {
	switch {
	case resp == nil:
		return chat.Unavailable, "cannot open Feishu's long connection: " + err.Error()
	case resp.Header.Get(larkws.HeaderHandshakeAuthErrCode) == strconv.Itoa(larkws.ExceedConnLimit):
		return chat.Contested, "other programs hold all of this app's long connections: stop them, or give each its own app"
	case resp.Header.Get(larkws.HeaderHandshakeStatus) == strconv.Itoa(larkws.Forbidden):
		return chat.Unauthorized, "Feishu forbids this app a long connection: " + resp.Header.Get(larkws.HeaderHandshakeMsg)
	default:
		return chat.Unavailable, "Feishu refused the long connection: " + resp.Status + " " + resp.Header.Get(larkws.HeaderHandshakeMsg)
	}
}

// serve passes each whole event to take, in order, until the connection or ctx ends.
func (s *socket) serve(ctx context.Context, take func(larkws.Frame)) error {
	ctx, cancel := context.WithCancel(ctx)
	var pinging sync.WaitGroup
	defer pinging.Wait()
	defer cancel()
	pinging.Go(func() { s.ping(ctx) })
	for {
		_ = s.conn.SetReadDeadline(time.Now().Add(s.pingInterval + pongGrace)) // The read reports a broken connection.
		_, raw, err := s.conn.ReadMessage()
		if err != nil {
			return err
		}
		var frame larkws.Frame
		if frame.Unmarshal(raw) == nil && larkws.FrameType(frame.Method) == larkws.FrameTypeData && s.assemble(&frame) {
			take(frame)
		}
	}
}

// ping closes the connection when ctx ends.
func (s *socket) ping(ctx context.Context) {
	defer s.conn.Close()
	for {
		s.write(larkws.NewPingFrame(s.service))
		select {
		case <-time.After(s.pingInterval):
		case <-ctx.Done():
			return
		}
	}
}

// assemble reports whether a frame completes an event, and then gives it the whole payload. An event
// that never becomes whole is not acknowledged, and comes again.
func (s *socket) assemble(frame *larkws.Frame) bool {
	headers := larkws.Headers(frame.Headers)
	id, count, index := headers.GetString(larkws.HeaderMessageID), headers.GetInt(larkws.HeaderSum), headers.GetInt(larkws.HeaderSeq)
	if count <= 1 {
		return true
	}
	if count > maxPieces || index < 0 || index >= count {
		return false
	}
	if len(s.partial[id]) != count {
		if len(s.partial) == maxPartial {
			clear(s.partial)
		}
		s.partial[id] = make([][]byte, count)
	}
	pieces := s.partial[id]
	if pieces[index] = frame.Payload; slices.ContainsFunc(pieces, func(piece []byte) bool { return piece == nil }) {
		return false
	}
	delete(s.partial, id)
	frame.Payload = bytes.Join(pieces, nil)
	return true
}

// acknowledge answers an event. If that does not arrive, the event comes again.
func (s *socket) acknowledge(event larkws.Frame, data []byte) {
	event.Payload = []byte(encode(larkws.Response{StatusCode: http.StatusOK, Data: data}))
	s.write(&event)
}

// write leaves it to the reader to report a broken connection.
func (s *socket) write(frame *larkws.Frame) {
	raw, _ := frame.Marshal() // It has no way to fail.
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.conn.SetWriteDeadline(time.Now().Add(pongGrace)) != nil || s.conn.WriteMessage(websocket.BinaryMessage, raw) != nil {
		_ = s.conn.Close()
	}
}
