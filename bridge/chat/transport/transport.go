// Package transport carries the chat adapters' HTTP requests, and says what became of one that failed.
package transport

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/excerpt"
	"github.com/parley-operator/parley/bridge/redact"
)

const (
	// CallTimeout bounds a request from its start to the end of its response.
	CallTimeout = 30 * time.Second
	// ConnectTimeout bounds each step of making a connection.
	ConnectTimeout = 10 * time.Second
	// pingAfter finds a dead connection long before a request on it would time out.
	pingAfter = 15 * time.Second
	// maxResponseBytes leaves room for a page of long messages.
	maxResponseBytes = 32 << 20
	maxErrorRunes    = 300
)

// Base returns apiURL, or the platform's own address if that is empty, without a trailing slash. Host
// is for chat.Identity.
func Base(apiURL, own string) (base, host string, err error) {
	base = strings.TrimRight(cmp.Or(apiURL, own), "/")
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return "", "", errors.New("apiURL is not an http or https URL")
	}
	return base, strings.ToLower(address.Host), nil
}

// Client makes one attempt at each request and follows no redirect that could take a credential
// elsewhere. It sees whether a connection was made, which an SDK's errors do not tell.
type Client struct {
	http     http.Client
	platform string
	secrets  []string
}

// New returns a Client whose errors name the platform and hold none of the secrets.
func New(platform string, secrets ...string) *Client {
	return &Client{platform: platform, secrets: secrets, http: http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: ConnectTimeout}).DialContext,
			TLSHandshakeTimeout: ConnectTimeout,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: pingAfter},
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     time.Minute,
		},
	}}
}

// Do is DoWithin CallTimeout.
func (c *Client) Do(req *http.Request) (*http.Response, error) { return c.DoWithin(req, CallTimeout) }

// DoWithin returns the response, whatever its status. Its error is a *chat.Error: Unavailable if the
// request never left, and else Uncertain.
func (c *Client) DoWithin(req *http.Request, timeout time.Duration) (*http.Response, error) {
	resp, err := c.send(req, timeout)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxResponseBytes)
	}
	return resp, err
}

// send sets no limit on time if timeout is zero.
func (c *Client) send(req *http.Request, timeout time.Duration) (*http.Response, error) {
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		// The transport asks for a second connection only if the request had no effect on the first.
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	timed := c.http
	timed.Timeout = timeout
	resp, err := timed.Do(req.WithContext(ctx))
	if err == nil {
		return resp, nil
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if !connected.Load() {
		return nil, c.Fail(chat.Unavailable, "cannot reach "+c.platform+": "+err.Error())
	}
	return nil, c.Fail(chat.Uncertain, c.platform+"'s response was lost: "+err.Error())
}

// Classify returns the *chat.Error that err wraps. Any other error is taken for a response that could
// not be read, so an adapter first looks for its platform's refusals.
func (c *Client) Classify(err error) *chat.Error {
	if failed, ok := errors.AsType[*chat.Error](err); ok {
		return failed
	}
	return c.Fail(chat.Uncertain, c.platform+"'s response could not be read: "+err.Error())
}

// Fail returns an error whose message is short and holds no secret, whatever a server has put in it.
func (c *Client) Fail(failure chat.Failure, message string) *chat.Error {
	return &chat.Error{Failure: failure, Message: excerpt.Of(redact.Text(message, c.secrets...), maxErrorRunes)}
}
