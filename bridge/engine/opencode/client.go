package opencode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

const maxErrorBytes = 64 << 10

// errUnreachable marks a request that got no response.
var errUnreachable = errors.New("opencode does not answer")

// client calls one server's API.
type client struct {
	address, password string
	// http uses no proxy. It keeps no connection either, as the server may close an idle one under a request.
	http *http.Client
}

func newClient(address, password string) client {
	return client{address, password, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
}

// open sends a request, with body as JSON unless it is nil, and returns the body of a successful response.
func (c client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.address+path, &content)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth("opencode", c.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	var cause failure
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&cause) // The status says enough.
	return nil, fmt.Errorf("opencode answered %s %s with HTTP %d: %s", method, path, response.StatusCode, cause)
}

func call[Result any](ctx context.Context, c client, method, path string, body any) (Result, error) {
	var result Result
	response, err := c.open(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	defer response.Close()
	if err := json.NewDecoder(response).Decode(&result); err != nil {
		return result, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return result, nil
}

func (c client) do(ctx context.Context, method, path string, body any) error {
	_, err := call[json.RawMessage](ctx, c, method, path, body)
	return err
}

type sessionInfo struct {
	ID        string `json:"id,omitempty"`
	Title     string `json:"title"`
	Directory string `json:"directory,omitempty"`
}

// createSession gives a title, which the model would otherwise be asked for.
func (c client) createSession(ctx context.Context) (string, error) {
	created, err := call[sessionInfo](ctx, c, http.MethodPost, "/session", sessionInfo{Title: "Parley"})
	return created.ID, err
}

// hasSession looks in the list, since any request that names a session opens that session's directory as a project.
func (c client) hasSession(ctx context.Context, id, project string) (bool, error) {
	sessions, err := call[[]sessionInfo](ctx, c, http.MethodGet, "/session?roots=true&limit=1000000", nil)
	return slices.ContainsFunc(sessions, func(s sessionInfo) bool { return s.ID == id && s.Directory == project }), err
}

func sessionPath(id string) string { return "/session/" + url.PathEscape(id) }

// post returns when the message has been answered, or only stored if it wants no reply.
func (c client) post(ctx context.Context, session string, message message) error {
	return c.do(ctx, http.MethodPost, sessionPath(session)+"/message", message)
}

func (c client) abort(ctx context.Context, session string) error {
	return c.do(ctx, http.MethodPost, sessionPath(session)+"/abort", nil)
}

// answer takes the labels or the text for each question.
func (c client) answer(ctx context.Context, id string, answers [][]string) error {
	return c.do(ctx, http.MethodPost, "/question/"+url.PathEscape(id)+"/reply", map[string][][]string{"answers": answers})
}

// variants returns the names of a model's degrees of reasoning.
func (c client) variants(ctx context.Context, model modelRef) ([]string, error) {
	type catalogue struct {
		Providers []struct {
			Models map[string]struct {
				Variants map[string]struct{} `json:"variants"`
			} `json:"models"`
		} `json:"providers"`
	}
	known, err := call[catalogue](ctx, c, http.MethodGet, "/config/providers", nil)
	if err != nil || len(known.Providers) == 0 {
		return nil, err
	}
	return slices.Collect(maps.Keys(known.Providers[0].Models[model.ID].Variants)), nil
}
