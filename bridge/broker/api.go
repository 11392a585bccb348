package broker

import (
	"encoding/json"
	"net/http"
	"slices"
)

// api is what differs between the kinds of model API.
type api struct {
	baseURL string
	// paths take a POST for inference. A key opens much else, such as files and batches that outlive the pod.
	paths     []string
	keyHeader string
	keyPrefix string
	// errorType is the type beside "error" in an error's body, if the API has one.
	errorType string
}

var apis = map[string]api{
	"anthropic": {
		baseURL:   "https://api.anthropic.com",
		paths:     []string{"/v1/messages", "/v1/messages/count_tokens"},
		keyHeader: "X-Api-Key",
		errorType: "error",
	},
	"openai": {
		baseURL:   "https://api.openai.com",
		paths:     []string{"/v1/responses", "/v1/chat/completions"},
		keyHeader: "Authorization",
		keyPrefix: "Bearer ",
	},
}

// allows compares the path as it was sent, so that no other spelling of it is ever interpreted.
func (a api) allows(request *http.Request) bool {
	return request.Method == http.MethodPost && slices.Contains(a.paths, request.URL.EscapedPath())
}

// refusal is an error that the broker answers by itself.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// misconfigured is a refusal that no retry cures. Its status is 400 because engines retry a 401 for minutes.
func misconfigured(message string) refusal {
	return refusal{http.StatusBadRequest, message}
}

type errorBody struct {
	Type  string `json:"type,omitempty"`
	Error struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
}

// refuse answers as the API itself would, so that the engine shows the message.
func (a api) refuse(w http.ResponseWriter, r refusal) {
	body := errorBody{Type: a.errorType}
	body.Error.Type, body.Error.Message = "api_error", r.message
	if r.status < http.StatusInternalServerError {
		body.Error.Type = "invalid_request_error"
		w.Header().Set("X-Should-Retry", "false")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(body)
}
