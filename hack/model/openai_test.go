package model_test

import (
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/hack/model"
)

const (
	responses   = "/v1/responses"
	completions = "/v1/chat/completions"
)

func post(t *testing.T, server *model.Server, path, key, body string) *httptest.ResponseRecorder {
	request := newRequest(t, path, key, body)
	request.Header.Set("Authorization", "Bearer "+key)
	return serve(server, request)
}

func TestRefusesWhatOpenAIRefuses(t *testing.T) {
	for _, test := range []struct {
		path, key, body, cause string
		status                 int
	}{
		{responses, "wrong", `{"model":"m","input":` + hello + "}", "invalid_api_key", 401},
		{responses, "key", `{"input":` + hello + "}", "'model'", 400},
		{responses, "key", `{"model":"m"}`, "'input'", 400},
		{responses, "key", `{"model":"m","input":[{"type":"function_call","call_id":"c"}]}`, "no tool output", 400},
		{responses, "key", `{"model":"m","input":[{"role":"user","content":[{"image_url":"x"}]}]}`, "data URL", 400},
		{completions, "wrong", body(true, hello), "invalid_api_key", 401},
		{completions, "key", body(true, `[{"role":"robot"}]`), "unexpected role", 400},
		{completions, "key", body(true, `[{"role":"tool","tool_call_id":"c"}]`), "no tool call", 400},
	} {
		server := always()

		response := post(t, server, test.path, test.key, test.body)

		assert.Equal(t, test.status, response.Code, test.cause)
		assert.Contains(t, response.Body.String(), test.cause)
		assert.Equal(t, test.status, server.Requests()[0].Refused)
	}
}

func TestDigestsEveryAPIAlike(t *testing.T) {
	for path, request := range map[string]string{
		"/v1/messages": `{"model":"m","max_tokens":9,"system":"A","output_config":{"effort":"high"},"tools":[{"name":"bash"}],"messages":[
			{"role":"user","content":"one"},{"role":"assistant","content":"said"},
			{"role":"user","content":[{"type":"image","source":{"media_type":"image/png","data":"cGljdHVyZQ=="}},{"type":"text","text":"two"}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"bash"}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"out"}]}]}`,
		responses: `{"model":"m","instructions":"A","reasoning":{"effort":"high"},"tools":[{"type":"function","name":"bash"}],"input":[
			{"role":"user","content":"one"},{"role":"assistant","content":[{"type":"output_text","text":"said"}]},
			{"role":"user","content":[{"type":"input_text","text":"two"},{"type":"input_image","image_url":"data:image/png;base64,cGljdHVyZQ=="}]},
			{"type":"function_call","call_id":"c","name":"bash"},{"type":"function_call_output","call_id":"c","output":"out"}]}`,
		completions: `{"model":"m","reasoning_effort":"high","tools":[{"function":{"name":"bash"}}],"messages":[
			{"role":"developer","content":"A"},{"role":"user","content":"one"},{"role":"assistant","content":"said"},
			{"role":"user","content":[{"type":"text","text":"two"},{"type":"image_url","image_url":{"url":"data:image/png;base64,cGljdHVyZQ=="}}]},
			{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"bash"}}]},
			{"role":"tool","tool_call_id":"c","content":"out"}]}`,
	} {
		server := always()

		post(t, server, path, "key", request)

		assert.Equal(t, path, server.Requests()[0].Path)
		assert.Equal(t, model.Request{
			Model: "m", System: "A", Prompt: "two", Earlier: []string{"one"}, Said: []string{"said"}, Effort: "high",
			Results: []model.Result{{Tool: "bash", Text: "out"}}, Tools: []string{"bash"},
			Images: []model.Image{{MediaType: "image/png", Data: []byte("picture")}},
		}, server.Requests()[0].Request, path)
	}
}

func TestShellUsesTheToolOnOffer(t *testing.T) {
	for offer, want := range map[string]string{
		`{"type":"function","name":"bash"}`:         `"name":"bash","arguments":"{\"command\":\"ls\"}"`,
		`{"type":"function","name":"exec_command"}`: `"name":"exec_command","arguments":"{\"cmd\":\"ls\"}"`,
		`{"type":"namespace","name":"functions","tools":[{"type":"custom","name":"exec","description":"### ` +
			"`exec_command`" + `"}]}`: `\nconst result = await tools.exec_command({\"cmd\":\"ls\"});`,
	} {
		response := post(t, always(model.Shell("ls")), responses, "key", `{"model":"m","tools":[`+offer+`],"input":`+hello+"}")
		assert.Contains(t, response.Body.String(), want)
	}
}

func TestStreamsAResponse(t *testing.T) {
	server := always(model.Say{Text: "a b"}, model.Shell("ls"), model.Fail{Status: 500, Message: "Broken"})

	stream := post(t, server, responses, "key", `{"model":"m","stream":true,"input":`+hello+"}").Body.String()

	var events []string
	for _, match := range regexp.MustCompile(`event: response\.(.*)`).FindAllStringSubmatch(stream, -1) {
		events = append(events, match[1])
	}
	assert.Equal(t, "created output_item.added content_part.added output_text.delta output_text.delta output_text.done "+
		"content_part.done output_item.done output_item.added function_call_arguments.delta output_item.done failed",
		strings.Join(events, " "))
	assert.Contains(t, stream, `"message":"Broken"`)
}

func TestStreamsACompletionWithUsageOnlyIfAsked(t *testing.T) {
	server := always(model.Say{Text: "a"}, model.Say{Text: "b"}, model.Shell("ls"))

	plain := post(t, server, completions, "key", body(true, hello)).Body.String()
	counted := post(t, server, completions, "key",
		`{"model":"m","stream":true,"stream_options":{"include_usage":true},"messages":`+hello+"}").Body.String()

	assert.Regexp(t, `(?s)"role":"assistant","content":"a".*"content":"\\n\\nb".*"finish_reason":"tool_calls".*data: \[DONE\]\n\n$`, plain)
	assert.NotContains(t, plain, "usage")
	assert.Contains(t, counted, `"choices":[],"usage":{"prompt_tokens":400,"completion_tokens":20,"total_tokens":420,`)
}
