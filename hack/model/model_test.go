package model_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/hack/model"
)

const hello = `[{"role":"user","content":"hi"}]`

func body(stream bool, messages string) string {
	return fmt.Sprintf(`{"model":"m","max_tokens":9,"stream":%t,"messages":%s}`, stream, messages)
}

func newRequest(t *testing.T, url, key, body string) *http.Request {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("x-api-key", key)
	request.Header.Set("anthropic-version", "2023-06-01")
	return request
}

func serve(server *model.Server, request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	server.ServeHTTP(response, request)
	return response
}

func always(steps ...model.Step) *model.Server {
	return model.New("key", func(model.Request) []model.Step { return steps })
}

func TestRefusesWhatTheAPIRefuses(t *testing.T) {
	call := `{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"Bash"}]}`
	for cause, test := range map[string]struct {
		key, body string
		status    int
	}{
		"invalid x-api-key":        {"wrong", body(true, hello), 401},
		"header is required":       {"", body(true, hello), 401},
		"unexpected end of JSON":   {"key", "{", 400},
		"model: Field required":    {"key", "{}", 400},
		"max_tokens":               {"key", `{"model":"m","messages":` + hello + "}", 400},
		"at least one message":     {"key", body(true, "[]"), 400},
		"unexpected role":          {"key", body(true, `[{"role":"tool","content":"x"}]`), 400},
		"non-whitespace":           {"key", body(true, `[{"role":"user","content":" "}]`), 400},
		"without `tool_result`":    {"key", body(true, `[`+call+`,{"role":"user","content":"x"}]`), 400},
		"unexpected `tool_use_id`": {"key", body(true, `[{"role":"user","content":[{"type":"tool_result","tool_use_id":"t"}]}]`), 400},
	} {
		server := always()

		response := serve(server, newRequest(t, "/v1/messages", test.key, test.body))

		assert.Equal(t, test.status, response.Code, cause)
		assert.Contains(t, response.Body.String(), cause)
		assert.Equal(t, test.status, server.Requests()[0].Refused)
		assert.Equal(t, test.key, server.Requests()[0].Key)
	}
}

func TestDigestsARequest(t *testing.T) {
	server := always()

	serve(server, newRequest(t, "/v1/messages?beta=true", "key", `{"model":"m","max_tokens":9,"system":"A","tools":[{"name":"Bash"}],
		"messages":[
		{"role":"user","content":[{"type":"text","text":"<system-reminder>B</system-reminder>"},{"type":"text","text":"one"}]},
		{"role":"assistant","content":[{"type":"text","text":"said"},{"type":"tool_use","id":"1","name":"Read"}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"old"},{"type":"text","text":"two"}]},
		{"role":"system","content":"C"},
		{"role":"assistant","content":[{"type":"tool_use","id":"2","name":"Bash"}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"2","is_error":true,"content":[{"type":"text","text":"new"}]}]}]}`))

	assert.Equal(t, model.Request{
		Model: "m", System: "A\n\n<system-reminder>B</system-reminder>\n\nC", Prompt: "two", Earlier: []string{"one"},
		Said: []string{"said"}, Results: []model.Result{{Tool: "Bash", Text: "new", Failed: true}}, Tools: []string{"Bash"},
	}, server.Requests()[0].Request)
}

func TestAnswersWithoutAStream(t *testing.T) {
	response := serve(always(model.Say{Text: "a b"}, model.Shell("ls")), newRequest(t, "/v1/messages", "key", body(false, hello)))

	assert.JSONEq(t, `{"id":"msg","type":"message","role":"assistant","model":"m","stop_reason":"tool_use",
		"content":[{"type":"text","text":"a b"},{"type":"tool_use","id":"toolu","name":"Bash","input":{"command":"ls"}}],
		"usage":{"input_tokens":100,"output_tokens":20,"cache_read_input_tokens":300,"cache_creation_input_tokens":40}}`,
		regexp.MustCompile(`_[A-Z2-7]{26}`).ReplaceAllString(response.Body.String(), ""))
}

func TestCountsTokens(t *testing.T) {
	response := serve(always(), newRequest(t, "/v1/messages/count_tokens", "key", `{"model":"m","messages":`+hello+"}"))
	assert.JSONEq(t, `{"input_tokens":100}`, response.Body.String())
}

func TestStreamsUpToAHoldAndFailsInTheStream(t *testing.T) {
	release := make(chan struct{})
	scripted := always(model.Say{Text: "early"}, model.Hold{Until: release}, model.Fail{Status: 529, Message: "Busy"})
	server := httptest.NewServer(scripted)
	t.Cleanup(server.Close)

	response, err := server.Client().Do(newRequest(t, server.URL+"/v1/messages", "key", body(true, hello)))
	require.NoError(t, err)
	defer response.Body.Close()
	reader := bufio.NewReader(response.Body)
	for line := ""; !strings.Contains(line, "early"); {
		line, err = reader.ReadString('\n')
		require.NoError(t, err)
	}
	assert.NotZero(t, scripted.Requests()[0].FirstDelta)
	assert.Zero(t, scripted.Requests()[0].Ended)
	close(release)

	rest, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, "\nevent: error\ndata: "+`{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`+"\n\n", string(rest))
}

func TestDemoFollowsThePrompt(t *testing.T) {
	for _, test := range []struct {
		request model.Request
		want    model.Step
	}{
		{model.Request{Prompt: "Please Run:  echo Slowly \n"}, model.Shell("echo Slowly")},
		{
			model.Request{Prompt: "run: x", Results: []model.Result{{Text: "```"}}},
			model.Say{Text: "The command printed:\n\n``````\n```\n``````"},
		},
		{model.Request{Prompt: "What did I say?", Earlier: []string{"a\nb", "c"}}, model.Say{Text: "You said:\n\n> a\n> b\n\n> c"}},
		{model.Request{Prompt: "todo", Results: make([]model.Result, 4)}, model.Say{Text: "All three are done."}},
		{model.Request{Prompt: "hello"}, model.Say{Text: model.Greeting}},
	} {
		assert.Equal(t, []model.Step{test.want}, model.Demo(test.request))
	}
}
