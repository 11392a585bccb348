package sse_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/engine/sse"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

var done = eventLine("done", "")

// remote is an endpoint that is served elsewhere, and that keeps the bodies which it is sent.
type remote struct {
	*enginetest.Rig
	turns, decisions chan string
	// acknowledge is the status for a decision.
	acknowledge int
}

func newRemote(t *testing.T, stream func(r *remote, w http.ResponseWriter, request *http.Request)) *remote {
	r := &remote{turns: make(chan string, 100), decisions: make(chan string, 100), acknowledge: http.StatusNoContent}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if request.URL.Path == "/chat/permission" {
			w.WriteHeader(r.acknowledge)
			_ = http.NewResponseController(w).Flush()
			r.decisions <- string(body)
			return
		}
		r.turns <- string(body)
		stream(r, w, request)
	}))
	t.Cleanup(server.Close)
	r.Rig = enginetest.NewRig(t, enginetest.Subject{New: sse.New, Provider: "openai"}, model.Demo)
	r.Config.Declared = &wire.Declared{Protocol: "sse", Url: server.URL + "/chat/"}
	return r
}

func write(w http.ResponseWriter, lines ...string) {
	_, _ = io.WriteString(w, strings.Join(lines, ""))
	_ = http.NewResponseController(w).Flush()
}

func streaming(t *testing.T, lines ...string) *remote {
	return newRemote(t, func(_ *remote, w http.ResponseWriter, _ *http.Request) { write(w, lines...) })
}

func (r *remote) nextTurn(t *testing.T) chatParams {
	var params chatParams
	require.NoError(t, json.Unmarshal([]byte(<-r.turns), &params))
	return params
}

func TestStreams(t *testing.T) {
	t.Parallel()
	one, two, result := eventLine("text", "One"), eventLine("text", " two"), eventLine("result", object{})
	for name, c := range map[string]struct{ stream, answer, failure string }{
		"lines":                {one + two + result + done, "One two", ""},
		"blank lines and CRLF": {strings.ReplaceAll("\ufeff"+one+two+done, "\n", "\r\n\r\n"), "One two", ""},
		"no space or last end": {strings.ReplaceAll(one+strings.TrimSpace(done), "data: ", "data:"), "One", ""},
		"a result and no done": {one + result, "One", ""},
		"text after done":      {one + done + two, "One", ""},
		"garbage": {
			one + "warning\n: comment\nevent: x\ndata: {\"broken\n\xff\x00\ndata: 7\ndata: {\"type\":7}\ndata: [DONE]\n" +
				eventLine("unheard-of", "") + eventLine("keep_alive", "") + eventLine("tool_use", "{") + eventLine("status", "ok") + two + done,
			"One two", "",
		},
		"a 20 MB event":     {one + eventLine("tool_result", object{"content": strings.Repeat("x", 20<<20)}) + two + done, "One two", ""},
		"an endless line":   {one + "data: " + strings.Repeat("x", 65<<20), "One", "longer than 64 MiB"},
		"no result or done": {one, "One", "ended before its result"},
		"a web page":        {"<html>Welcome</html>", "", "ended before its result"},
		"an error":          {one + eventLine("error", "out of credit"), "One", "out of credit"},
		"a failed result":   {one + eventLine("result", object{"is_error": true}) + done, "One", "without a cause"},
		"a request without its input": {
			eventLine("permission_request", object{"id": "1", "tool_name": "Bash", "tool_input": "ls"}) + done, "", "tool_input",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, outcome := streaming(t, c.stream), answered
			if c.failure != "" {
				outcome = failed
			}

			turn := r.Begin(r.Open(), "hi", enginetest.Deny).Wait(outcome)

			assert.Equal(t, c.answer, turn.Completed.GetAnswer())
			assert.Contains(t, turn.Completed.GetError(), c.failure)
			assert.Len(t, r.turns, 1)
		})
	}
}

func TestFailuresOfHTTPGiveTheirCauseAndAreNotRetried(t *testing.T) {
	t.Parallel()
	for cause, handle := range map[string]http.HandlerFunc{
		"HTTP 503: warming up": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "warming up"+strings.Repeat(".", 1<<20), http.StatusServiceUnavailable)
		},
		"HTTP 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
		},
		"did not answer": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			write(w, `data: {"type":"te`)
			panic(http.ErrAbortHandler)
		},
	} {
		r := newRemote(t, func(_ *remote, w http.ResponseWriter, request *http.Request) { handle(w, request) })

		turn := r.Begin(r.Open(), "hi", enginetest.Deny).Wait(failed)

		assert.Contains(t, turn.Completed.GetError(), cause)
		assert.Less(t, len(turn.Completed.GetError()), 2000)
		assert.Len(t, r.turns, 1)
	}
}

func TestTheRequestHasTheFieldsOfTheInterface(t *testing.T) {
	t.Parallel()
	r := streaming(t, eventLine("text", "Yes."), eventLine("result", object{"sdkSessionId": "theirs"}))
	r.Config.Model, r.Config.SystemPrompt, r.Config.Planning = "some-model", "Be brief.", true
	path := filepath.Join(r.Config.Dir, "notes.txt")
	enginetest.WriteFile(t, path, "hello")
	first := r.Open()
	one := r.Ask(first, "one", enginetest.Deny)
	assert.Contains(t, <-r.turns, `"conversationHistory":[]`)

	prompt := engine.Prompt{Text: "two", Files: []engine.File{{Path: path, MediaType: "text/plain"}}}
	r.Start(r.Reopen(first, one), prompt, &enginetest.Host{}).Wait(answered)

	body := <-r.turns
	var ids struct{ Files []struct{ ID string } }
	require.NoError(t, json.Unmarshal([]byte(body), &ids))
	assert.JSONEq(t, fmt.Sprintf(`{
		"prompt": "two", "sessionId": %q, "sdkSessionId": "theirs", "model": "some-model", "systemPrompt": "Be brief.",
		"workingDirectory": %q, "permissionMode": "plan", "provider": {"id": "scripted", "type": "openai", "baseUrl": %q},
		"conversationHistory": [{"role": "user", "content": "one"}, {"role": "assistant", "content": "Yes."}],
		"files": [{"id": %q, "name": "notes.txt", "type": "text/plain", "size": 5, "data": "aGVsbG8=", "filePath": %q}]
	}`, one.Start.GetSession(), r.Config.Dir, r.Config.Provider.GetUrl(), ids.Files[0].ID, path), body)
}

func TestFilesThatCannotBeSentFailTheTurn(t *testing.T) {
	t.Parallel()
	r := streaming(t, done)
	large, link := filepath.Join(r.Config.Dir, "large"), filepath.Join(r.Config.Dir, "link")
	enginetest.WriteFile(t, large, "")
	require.NoError(t, os.Truncate(large, 51<<20))
	require.NoError(t, os.Symlink(large, link))

	for path, cause := range map[string]string{large: "larger than 50 MiB", link: "reading the file link"} {
		turn := r.Start(r.Open(), engine.Prompt{Text: "hi", Files: []engine.File{{Path: path}}}, &enginetest.Host{}).Wait(failed)
		assert.Contains(t, turn.Completed.GetError(), cause)
	}
	assert.Empty(t, r.turns)
}

func TestHistoryIsBounded(t *testing.T) {
	t.Parallel()
	r := streaming(t, eventLine("text", "Yes."), done)
	opened := r.Open()
	after := func(turns int, prompt string) (history []struct{ Role, Content string }) {
		for range turns {
			opened = r.Reopen(opened, r.Ask(opened, prompt, enginetest.Deny))
			history = r.nextTurn(t).ConversationHistory
		}
		return history
	}

	assert.Len(t, after(30, "short"), 50)

	history := after(12, strings.Repeat("\x01世", 20_000))
	assert.Len(t, history, 14)
	assert.Equal(t, "user", history[0].Role)
	assert.Equal(t, strings.Repeat("\x01世", 8192)+"…", history[0].Content)
}

func TestAServersSessionIsDroppedOnlyIfItGivesNothingButAnError(t *testing.T) {
	t.Parallel()
	streams := make(chan string, 4)
	for _, stream := range []string{
		eventLine("status", object{"session_id": "theirs"}) + done,
		eventLine("text", "So far") + eventLine("error", "overloaded"),
		eventLine("error", "no such session"),
		done,
	} {
		streams <- stream
	}
	r := newRemote(t, func(_ *remote, w http.ResponseWriter, _ *http.Request) { write(w, <-streams) })
	opened := r.Open()

	r.Ask(opened, "one", enginetest.Deny)
	r.Begin(opened, "two", enginetest.Deny).Wait(failed)
	assert.Contains(t, r.Begin(opened, "three", enginetest.Deny).Wait(failed).Completed.GetError(), "starts a new session")
	r.Ask(opened, "four", enginetest.Deny)

	for _, want := range []string{"", "theirs", "theirs", ""} {
		assert.Equal(t, want, r.nextTurn(t).SDKSessionID)
	}
}

func TestASessionThatIsNoIDNamesNoFile(t *testing.T) {
	t.Parallel()
	r := streaming(t, done)
	enginetest.WriteFile(t, filepath.Join(r.Config.Home, "other.json"), `{"sdkSessionId":"theirs"}`)
	r.Config.Session = "../other"

	assert.True(t, r.Ask(r.Open(), "hi", enginetest.Deny).Start.GetSessionLost())
	assert.Empty(t, r.nextTurn(t).SDKSessionID)
}

// asking uses a tool, asks for it under another id, and ends with the decision as its text.
func asking(t *testing.T, tool string, input object) *remote {
	return newRemote(t, func(r *remote, w http.ResponseWriter, request *http.Request) {
		write(w, eventLine("tool_use", object{"id": "use", "name": tool, "input": input}),
			eventLine("permission_request", object{"id": "ask", "tool_name": tool, "tool_input": input, "suggestions": []object{{"type": "addRules"}}}))
		if r.acknowledge == http.StatusNotFound {
			<-request.Context().Done()
			return
		}
		write(w, eventLine("text", <-r.decisions), eventLine("tool_result", object{"tool_use_id": "use"}), done)
	})
}

func TestDecisions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool     string
		decision engine.Decision
		want     string
		state    wire.Action_State
	}{
		{"Bash", engine.Decision{Allow: true}, `"behavior": "allow"`, wire.Action_STATE_DONE},
		{"Bash", engine.Decision{Reason: "No."}, `"behavior": "deny", "message": "Permission was denied. No."`, wire.Action_STATE_DENIED},
		{
			"ExitPlanMode", engine.Decision{Allow: true},
			`"behavior": "allow", "updatedPermissions": [{"type": "setMode", "mode": "default", "destination": "session"}]`, 0,
		},
	} {
		r := asking(t, c.tool, object{"command": "ls"})

		turn := r.Ask(r.Open(), "hi", func(context.Context, *wire.Approval) engine.Decision { return c.decision })

		assert.JSONEq(t, fmt.Sprintf(`{"sessionId": %q, "id": "ask", %s}`, turn.Start.GetSession(), c.want), turn.Completed.GetAnswer())
		if c.tool == "Bash" {
			assert.Equal(t, c.state, turn.Actions()[0].GetState())
		}
	}
}

func TestAnUndeliveredDecisionFailsTheTurnUnlessItIsLate(t *testing.T) {
	t.Parallel()
	r := asking(t, "Bash", object{"command": "ls"})
	r.acknowledge = http.StatusGone
	r.Ask(r.Open(), "hi", enginetest.Allow)

	r.acknowledge = http.StatusNotFound
	assert.Contains(t, r.Begin(r.Open(), "hi", enginetest.Allow).Wait(failed).Completed.GetError(), "/permission: the endpoint answered HTTP 404")
}

func TestAnEditElsewhereIsNeverFree(t *testing.T) {
	t.Parallel()
	r := asking(t, "Write", object{"file_path": "notes.txt", "content": "x"})

	assert.Equal(t, wire.Approval_EFFECT_ANY, r.Ask(r.Open(), "hi", enginetest.Deny).Approvals()[0].GetEffect())
}

func TestAResultWithdrawsItsRequestAndAStopClosesTheStream(t *testing.T) {
	t.Parallel()
	closed := make(chan struct{})
	r := newRemote(t, func(_ *remote, w http.ResponseWriter, request *http.Request) {
		write(w, eventLine("permission_request", object{"id": "1", "tool_name": "Bash", "tool_input": object{}}),
			eventLine("tool_result", object{"tool_use_id": "1", "is_error": true}))
		<-request.Context().Done()
		close(closed)
	})
	turn := r.Begin(r.Open(), "hi", enginetest.Undecided)
	enginetest.Await(t, "the withdrawal", func() bool { return len(enginetest.Only(turn.Host, (*wire.Event).GetSettled)) == 1 })

	turn.Stop()

	turn.Wait(stopped)
	<-closed
	assert.Empty(t, r.decisions)
}
