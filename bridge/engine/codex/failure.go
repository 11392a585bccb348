package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
)

// brokerAddress is how Codex ends an HTTP error. It would only mislead.
var brokerAddress = regexp.MustCompile(`, url: http://[^\s,]+`)

// failure is the error of a call, a turn or a tool.
type failure struct {
	Message string `json:"message"`
	Details string `json:"additionalDetails"`
	// Info has one key, which names the kind of error.
	Info map[string]struct {
		Status int `json:"httpStatusCode"`
	} `json:"codexErrorInfo"`
}

// cause says what went wrong. For some statuses Codex gives the API's response as it came.
func (f failure) cause() string {
	text := cmp.Or(f.Details, f.Message)
	var response struct {
		Error failure `json:"error"`
	}
	if json.Unmarshal([]byte(text), &response) == nil {
		text = cmp.Or(response.Error.Message, text)
	}
	return cmp.Or(brokerAddress.ReplaceAllString(text, ""), "codex gave no cause")
}

// permanent reports whether retries are futile, though Codex would make them.
func (f failure) permanent() bool {
	for _, info := range f.Info {
		switch info.Status {
		case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound:
			return true
		}
	}
	return false
}
