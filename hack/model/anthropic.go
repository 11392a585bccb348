package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

// maxRequestBytes is the Messages API's limit.
const maxRequestBytes = 32 << 20

func (s *Server) serveMessages(w http.ResponseWriter, r *http.Request) {
	record := Record{Key: apiKey(r), Received: time.Now()}
	request, fail := s.admit(w, r)
	if fail == nil && request.MaxTokens < 1 {
		fail = &Fail{http.StatusBadRequest, "max_tokens: Field required"}
	}
	record.Request = request.digest()
	if fail != nil {
		record.Refused, record.Ended = fail.Status, time.Now()
		s.record(record)
		refuse(w, *fail)
		return
	}
	s.play(r.Context(), record, newMessageWriter(w, request))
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
	var request messagesRequest
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return request, &Fail{http.StatusRequestEntityTooLarge, "Request exceeds the maximum allowed number of bytes."}
	}
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err == nil {
		err = request.validate()
	}
	switch key := apiKey(r); {
	case key == "":
		return request, &Fail{http.StatusUnauthorized, "x-api-key header is required"}
	case s.key != "" && key != s.key:
		return request, &Fail{http.StatusUnauthorized, "invalid x-api-key"}
	case r.Header.Get("anthropic-version") == "":
		return request, &Fail{http.StatusBadRequest, "anthropic-version: header is required"}
	case err != nil:
		return request, &Fail{http.StatusBadRequest, err.Error()}
	}
	return request, nil
}

func apiKey(r *http.Request) string {
	return cmp.Or(r.Header.Get("x-api-key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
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

func writeJSON[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Fails only if the client has left.
}
