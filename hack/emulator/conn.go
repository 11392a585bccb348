package emulator

import (
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const maxFrameBytes = 1 << 20

// Conn is the platform's end of a bot's WebSocket. Writes are queued, so an emulator may write with its
// lock held. It is safe for concurrent use, with one reader.
type Conn struct {
	socket *websocket.Conn
	wake   chan struct{}
	done   chan struct{}
	drop   func()

	mu    sync.Mutex
	queue []frame
}

type frame struct {
	kind int
	data []byte
}

// Accept turns a request into a Conn. If it cannot, it has answered the request.
func Accept(w http.ResponseWriter, r *http.Request) (*Conn, error) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(maxFrameBytes)
	c := &Conn{socket: socket, wake: make(chan struct{}, 1), done: make(chan struct{})}
	c.drop = sync.OnceFunc(func() {
		_ = socket.Close()
		close(c.done)
	})
	go c.flush()
	return c, nil
}

// SocketURL returns the address of a WebSocket at a path of the server that got r.
func SocketURL(r *http.Request, path string) string { return "ws://" + r.Host + path }

// Read returns the bot's next message. After an error, which may be a *websocket.CloseError, the
// connection has ended.
func (c *Conn) Read() ([]byte, error) {
	_, data, err := c.socket.ReadMessage()
	if err != nil {
		c.Drop()
	}
	return data, err
}

// Write queues a frame of one of package websocket's message types.
func (c *Conn) Write(kind int, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, frame{kind, data})
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Close ends the connection with a close frame, after all that is queued.
func (c *Conn) Close(code int, reason string) {
	c.Write(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason))
}

// Drop ends the connection at once, without a goodbye.
func (c *Conn) Drop() { c.drop() }

// Done is closed once the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) flush() {
	defer c.Drop()
	for {
		select {
		case <-c.wake:
		case <-c.done:
			return
		}
		c.mu.Lock()
		queue := c.queue
		c.queue = nil
		c.mu.Unlock()
		for _, f := range queue {
			_ = c.socket.SetWriteDeadline(time.Now().Add(time.Minute)) // The write reports a broken connection.
			if c.socket.WriteMessage(f.kind, f.data) != nil || f.kind == websocket.CloseMessage {
				return
			}
		}
	}
}
