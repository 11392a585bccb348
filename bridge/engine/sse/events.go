package sse

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	gosse "github.com/tmaxmax/go-sse"

	"github.com/parley-operator/parley/bridge/engine/consent"
)

// maxLineBytes bounds a line of the stream.
const maxLineBytes = 64 << 20

var errLongLine = fmt.Errorf("a line is longer than %d MiB", maxLineBytes>>20)

// event is a line of the stream.
type event struct {
	Type string `json:"type"`
	Data text   `json:"data"`
}

// text is a JSON string, or any other value as it was written, for a server that forgot to put its payload in one.
type text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *text) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(t)) != nil {
		// As runes, bytes that are no UTF-8 are replaced.
		*t = text([]rune(string(raw)))
	}
	return nil
}

// payload is the data of the structured events. Claude-to-IM's documentation and its code name some fields
// differently, and servers follow either.
type payload struct {
	ID        string `json:"id"`
	RequestID string `json:"permissionRequestId"`

	Name      string `json:"name"`
	ToolName  string `json:"tool_name"`
	CamelName string `json:"toolName"`

	Input      consent.Input `json:"input"`
	ToolInput  consent.Input `json:"tool_input"`
	CamelInput consent.Input `json:"toolInput"`

	CallID  string `json:"tool_use_id"`
	IsError bool   `json:"is_error"`

	Session    string `json:"session_id"`
	SDKSession string `json:"sdkSessionId"`
	Usage      *struct {
		Input      int64   `json:"input_tokens"`
		Output     int64   `json:"output_tokens"`
		CacheRead  int64   `json:"cache_read_input_tokens"`
		CacheWrite int64   `json:"cache_creation_input_tokens"`
		CostUSD    float64 `json:"cost_usd"`
	} `json:"usage"`
}

// payload keeps what it can of data that has fields of other types.
func (e event) payload() payload {
	var p payload
	_ = json.Unmarshal([]byte(e.Data), &p)
	return p
}

// call reads a tool_use or a permission_request. Its input is nil unless that is an object.
func (p payload) call() *call {
	c := &call{id: cmp.Or(p.RequestID, p.ID), tool: cmp.Or(p.ToolName, p.CamelName, p.Name)}
	for _, input := range []consent.Input{p.Input, p.CamelInput, p.ToolInput} {
		if input != nil {
			c.input = input
		}
	}
	return c
}

// readEvents skips whatever is no event.
func readEvents(stream io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		for raw, err := range gosse.Read(newLineEvents(stream), &gosse.ReadConfig{MaxEventSize: 2 * maxLineBytes}) {
			var e event
			if (err != nil || json.Unmarshal([]byte(raw.Data), &e) == nil) && !yield(e, err) {
				return
			}
		}
	}
}

// lineEvents puts a blank line after each line. Providers write none, and SSE dispatches nothing without one.
type lineEvents struct {
	limit *io.LimitedReader
	lines *bufio.Reader
	rest  []byte
}

func newLineEvents(stream io.Reader) *lineEvents {
	limit := &io.LimitedReader{R: stream}
	return &lineEvents{limit: limit, lines: bufio.NewReader(limit)}
}

func (l *lineEvents) Read(buffer []byte) (int, error) {
	if len(l.rest) == 0 {
		l.limit.N = maxLineBytes
		line, err := l.lines.ReadBytes('\n')
		switch {
		case err != nil && l.limit.N == 0:
			return 0, errLongLine
		case err != nil && (len(line) == 0 || err != io.EOF):
			return 0, err
		}
		line = append(line, "\n\n"...)
		l.rest = line
	}
	n := copy(buffer, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}
