package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// maxRequestBytes is the Messages API's limit.
const maxRequestBytes = 32 << 20

// read decodes a request, and says why if it is malformed.
func read[Body interface{ validate() error }](w http.ResponseWriter, r *http.Request) (Body, *Fail) {
	var request Body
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
	if err != nil {
		return request, &Fail{http.StatusBadRequest, err.Error()}
	}
	return request, nil
}

func apiKey(r *http.Request) string {
	return cmp.Or(r.Header.Get("x-api-key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

func writeJSON[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Fails only if the client has left.
}

// writeEvent sends a server-sent event, whose name may be empty. It ignores write errors: a client that
// has left ends the script through its request's context.
func writeEvent[Body any](w http.ResponseWriter, name string, body Body) {
	data, _ := json.Marshal(body)
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		_, _ = fmt.Fprintf(w, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}
