package feishu

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/parley-operator/parley/hack/emulator"
)

const (
	codeAppRate  = 99991400
	codeChatRate = 230020
)

type refusal struct {
	status int
	code   int
	msg    string
	wait   time.Duration
	scope  string
}

func (r *refusal) write(w http.ResponseWriter) {
	if r.code == 0 {
		http.Error(w, r.msg, r.status)
		return
	}
	body := object{"code": r.code, "msg": r.msg}
	if r.scope != "" {
		body["error"] = object{"permission_violations": []object{{"type": "action_scope_required", "subject": r.scope}}}
	}
	if r.wait > 0 {
		w.Header().Set("X-Ogw-Ratelimit-Reset", strconv.Itoa(int(math.Ceil(r.wait.Seconds()))))
	}
	respond(w, r.status, body)
}

func refuse(code int, msg string) *refusal {
	return &refusal{status: http.StatusBadRequest, code: code, msg: msg}
}

func invalid(detail string) *refusal {
	return refuse(230001, "Your request contains an invalid request parameter, ext="+detail)
}

func recalled() *refusal { return refuse(230011, "The message was withdrawn.") }

func badCard(code int, detail string) *refusal {
	return refuse(230099, fmt.Sprintf("Failed to create card content, ext=ErrCode: %d; ErrMsg: %s; ", code, detail))
}

func throttled(wait time.Duration) *refusal {
	return &refusal{status: http.StatusTooManyRequests, code: codeAppRate, msg: "request trigger frequency limit", wait: wait}
}

func lacksScope(app *app, scope string) *refusal {
	refused := refuse(99991672, fmt.Sprintf(
		"Access denied. One of the following scopes is required: [%s]. https://open.feishu.cn/app/%s/auth?q=%[1]s", scope, app.appID))
	refused.scope = scope
	return refused
}

func injected(fault emulator.Fault) *refusal {
	switch fault.Failure {
	case emulator.Throttle:
		return throttled(fault.Wait)
	case emulator.Outage:
		return &refusal{status: http.StatusBadGateway, msg: "Bad Gateway"}
	case emulator.RejectFormat:
		return badCard(200621, "parse card json err")
	default:
		return nil
	}
}

// admit applies a limit on one chat, message or card, for which Feishu names no wait.
func (s *Server) admit(key string, perSecond int) *refusal {
	if s.Admit(emulator.Limit{Key: key, Calls: perSecond, Per: time.Second}) > 0 {
		return refuse(codeChatRate, "This operation triggers the frequency limit.")
	}
	return nil
}
