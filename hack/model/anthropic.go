package model

import (
	"cmp"
	"net/http"
	"time"
)

func (s *Server) serveMessages(w http.ResponseWriter, r *http.Request) {
	received := time.Now()
	request, fail := s.admit(w, r)
	if fail == nil && request.MaxTokens < 1 {
		fail = &Fail{http.StatusBadRequest, "max_tokens: Field required"}
	}
	s.respond(r, received, request.digest(), fail, newMessageWriter(w, request))
}

func (s *Server) serveTokenCount(w http.ResponseWriter, r *http.Request) {
	if _, fail := s.admit(w, r); fail != nil {
		refuse(w, *fail)
		return
	}
	writeJSON(w, http.StatusOK, map[string]int{"input_tokens": InputTokens})
}

// admit reads a request, and says why if the API would refuse it.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) (messagesRequest, *Fail) {
	request, malformed := read[messagesRequest](w, r)
	switch key := apiKey(r); {
	case key == "":
		return request, &Fail{http.StatusUnauthorized, "x-api-key header is required"}
	case s.key != "" && key != s.key:
		return request, &Fail{http.StatusUnauthorized, "invalid x-api-key"}
	case r.Header.Get("anthropic-version") == "":
		return request, &Fail{http.StatusBadRequest, "anthropic-version: header is required"}
	}
	return request, malformed
}

// statusOverloaded is Anthropic's own status for an overloaded API.
const statusOverloaded = 529

var errorTypes = map[int]string{
	http.StatusBadRequest:            "invalid_request_error",
	http.StatusUnauthorized:          "authentication_error",
	http.StatusPaymentRequired:       "billing_error",
	http.StatusForbidden:             "permission_error",
	http.StatusNotFound:              "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusTooManyRequests:       "rate_limit_error",
	statusOverloaded:                 "overloaded_error",
}

type apiError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func errorEvent(fail Fail) event {
	return event{Type: "error", Error: &apiError{Type: cmp.Or(errorTypes[fail.Status], "api_error"), Message: fail.Message}}
}

func refuse(w http.ResponseWriter, fail Fail) { writeJSON(w, fail.Status, errorEvent(fail)) }
