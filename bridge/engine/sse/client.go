package sse

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// maxCauseBytes is how much of an error's body is shown.
const maxCauseBytes = 1 << 10

var errUnanswered = errors.New("the endpoint did not answer")

// A POST on a connection that the server is closing as idle would fail, and may not be repeated. A redirect would
// turn it into a GET, or take the prompt elsewhere.
var client = &http.Client{
	Transport:     withoutKeepAlives(),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func withoutKeepAlives() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives, transport.DisableCompression = true, true
	return transport
}

// statusError is a response that is no success.
type statusError struct {
	status int
	body   string
}

func (e statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the endpoint answered HTTP %d: %s", e.status, e.body), ": ")
}

// post sends JSON, and returns the body of a success.
func post[Body any](ctx context.Context, address string, body Body) (io.ReadCloser, error) {
	content, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream, */*")
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnanswered, err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		cause, _ := io.ReadAll(io.LimitReader(response.Body, maxCauseBytes)) // The status says enough.
		return nil, statusError{status: response.StatusCode, body: strings.TrimSpace(string(cause))}
	}
	return response.Body, nil
}
