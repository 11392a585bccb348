package telegram

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/redact"
)

const (
	callTimeout    = 30 * time.Second
	connectTimeout = 10 * time.Second
	// pingAfter finds a dead connection long before a poll on it would time out.
	pingAfter = 15 * time.Second
	// maxResponseBytes leaves room for a hundred long messages, each with the one that it replies to.
	maxResponseBytes = 32 << 20
	maxErrorRunes    = 300
)

// client carries every request, the SDK's too. It sees the status code and whether a connection was
// made, which the SDK's errors do not tell, so failures are classified here.
type client struct {
	http  *http.Client
	token string
}

func newClient(token string) *client {
	return &client{
		token: token,
		http: &http.Client{
			// A redirect would take the token, which is in the path, somewhere else.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
				TLSHandshakeTimeout: connectTimeout,
				ForceAttemptHTTP2:   true,
				HTTP2:               &http.HTTP2Config{SendPingTimeout: pingAfter},
				MaxIdleConnsPerHost: 32,
				IdleConnTimeout:     time.Minute,
			},
		},
	}
}

// Do implements the SDK's HttpClient.
func (c *client) Do(req *http.Request) (*http.Response, error) { return c.do(req, callTimeout) }

// do returns a response with status 200, or a *chat.Error or *refusal.
func (c *client) do(req *http.Request, timeout time.Duration) (*http.Response, error) {
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		// The transport asks for a second connection only if the request had no effect on the first.
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	timed := *c.http
	timed.Timeout = timeout
	resp, err := timed.Do(req.WithContext(ctx))
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		if !connected.Load() {
			return nil, c.fail(chat.Unavailable, "cannot reach Telegram: "+err.Error())
		}
		return nil, c.fail(chat.Uncertain, "Telegram's response was lost: "+err.Error())
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, maxResponseBytes)
	if resp.StatusCode == http.StatusOK {
		return resp, nil
	}
	defer resp.Body.Close()
	refused := &refusal{status: resp.StatusCode, Description: resp.Status}
	if body, err := io.ReadAll(resp.Body); err == nil {
		_ = json.Unmarshal(body, refused) // A proxy's error page is not JSON; its status is enough.
	}
	return nil, refused
}

// classify turns any error from a call into one that may leave the adapter.
func (c *client) classify(err error) *chat.Error {
	if failed, ok := errors.AsType[*chat.Error](err); ok {
		return failed
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return c.fail(chat.Uncertain, "Telegram's response could not be read: "+err.Error())
	}
	failed := c.fail(refused.explain())
	if failed.Failure == chat.RateLimited {
		failed.RetryAfter = time.Duration(max(refused.Parameters.RetryAfter, 1)) * time.Second
	}
	return failed
}

func (c *client) fail(failure chat.Failure, message string) *chat.Error {
	return &chat.Error{Failure: failure, Message: shorten(redact.Text(message, c.token), maxErrorRunes)}
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
