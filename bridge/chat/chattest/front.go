package chattest

import (
	"io"
	"net/http"
	"regexp"
	"sync/atomic"
)

// override is a fixed response to some requests.
type override struct {
	requests *regexp.Regexp
	status   int
	body     string
	served   atomic.Int64
}

// Override answers some requests in the emulator's place, as a proxy or a server that lacks a method
// does. The regular expression is matched against "METHOD /path". Served counts the requests answered.
func (r *Rig) Override(requests string, status int, body string) (served func() int64) {
	o := &override{requests: regexp.MustCompile(requests), status: status, body: body}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.overrides = append([]*override{o}, r.overrides...)
	return o.served.Load
}

func (r *Rig) serve(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	overrides := r.overrides
	r.mu.Unlock()
	for _, o := range overrides {
		if o.requests.MatchString(req.Method + " " + req.URL.Path) {
			o.served.Add(1)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(o.status)
			_, _ = io.WriteString(w, o.body) // It fails only if the client has left.
			return
		}
	}
	r.Emulator.ServeHTTP(w, req)
}
