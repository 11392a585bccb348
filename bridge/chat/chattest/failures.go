package chattest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/hack/emulator"
)

func identity(t *testing.T, r *Rig) {
	first := r.Identity
	assert.ElementsMatch(t, r.platform.SecretKeys, slices.Collect(maps.Keys(r.Bot.Secrets)))
	assert.Contains(t, first.ID, r.Server.Listener.Addr().String())
	assert.Contains(t, first.Handle, r.Bot.Name)
	r.assertNoSecret(first.ID)

	r.Restart()
	assert.Equal(t, first, r.Identity)
	r.Bot = r.Emulator.AddBot("other")
	r.Restart()
	assert.NotEqual(t, first.ID, r.Identity.ID)
}

func revoked(t *testing.T, r *Rig) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- r.Adapter.Listen(ctx, r.Sink) }()
	r.Await("a connection", func() bool { return r.Sink.Seen().Healthy() })
	r.Emulator.Revoke(r.Bot)
	r.Fails(<-ended, chat.Unauthorized)

	_, err := r.Adapter.Send(ctx, Address(r.Direct), Text("hello"))
	r.Fails(err, chat.Unauthorized)
	r.Fails(r.identify(r.Config()), chat.Unauthorized)
}

// identify builds another adapter and returns why it cannot be used.
func (r *Rig) identify(config chat.Config) error {
	adapter, err := r.platform.New(config)
	if err == nil {
		_, err = adapter.Identify(r.t.Context())
	}
	return err
}

func malformedCredentials(_ *testing.T, r *Rig) {
	for _, damage := range []string{"%s\nsecond line", "%s%%zz", `"%s"`, "%s/../x?y#z", "token=%s", "\x00%s", "%sx"} {
		config := r.Config()
		config.Secrets = map[string]string{}
		for key, secret := range r.Bot.Secrets {
			config.Secrets[key] = fmt.Sprintf(damage, secret)
		}
		r.Fails(r.identify(config), chat.Unauthorized)
	}
}

func classification(t *testing.T, r *Rig) {
	to := Address(r.Direct)
	for _, c := range []struct {
		failure emulator.Failure
		want    chat.Failure
	}{
		{emulator.Throttle, chat.RateLimited},
		{emulator.Outage, chat.Unavailable},
		{emulator.RejectFormat, chat.BadFormat},
	} {
		id := r.Send(r.Direct, Text("progress")).ID
		before := len(r.Emulator.View(r.Direct).Messages)

		r.Emulator.Inject(emulator.Fault{Call: emulator.CallSend, Failure: c.failure, Wait: 2 * time.Minute})
		_, err := r.Adapter.Send(t.Context(), to, Text("an answer"))
		if failed := r.Fails(err, c.want); c.want == chat.RateLimited {
			assert.Equal(t, 2*time.Minute, failed.RetryAfter)
		}
		assert.Len(t, r.Emulator.View(r.Direct).Messages, before, "a send is one attempt")

		r.Emulator.Inject(emulator.Fault{Call: emulator.CallEdit, Failure: c.failure, Wait: 2 * time.Minute})
		r.Fails(r.Adapter.Edit(t.Context(), to, id, Text("more progress")), c.want)
	}
}

// lostResponse holds an adapter to what it says: if a send is safe to repeat, repeating it adds no copy.
func lostResponse(t *testing.T, r *Rig) {
	msg := Text("an answer")
	msg.Key = "abcdefghijklmnopqrst"
	r.Send(r.Direct, Text("progress"))
	r.Emulator.Inject(emulator.Fault{Call: emulator.CallSend, Failure: emulator.LoseResponse})
	_, err := r.Adapter.Send(t.Context(), Address(r.Direct), msg)
	require.Len(t, r.Emulator.View(r.Direct).Messages, 2, "a send is one attempt")
	if _, hasHistory := r.Adapter.(chat.Archive); !hasHistory {
		r.Fails(err, chat.Uncertain)
		return
	}
	r.Fails(err, chat.Unavailable)

	r.Restart()
	msg.Retry = true
	r.Send(r.Direct, msg)
	r.Emulator.Advance(10 * time.Minute)
	r.Send(r.Direct, msg)
	assert.Len(t, r.Emulator.View(r.Direct).Messages, 2)
}

func unreachable(t *testing.T, r *Rig) {
	r.Server.Close()
	r.Fails(r.identify(r.Config()), chat.Unavailable)

	// The first attempt may still find the kept connection, and then cannot know what became of it.
	_, err := r.Adapter.Send(t.Context(), Address(r.Direct), Text("hello"))
	require.Error(t, err)
	_, err = r.Adapter.Send(t.Context(), Address(r.Direct), Text("hello"))
	r.Fails(err, chat.Unavailable)
}

func deleted(t *testing.T, r *Rig) {
	id := r.Send(r.Direct, Text("progress")).ID
	r.Emulator.Delete(r.Direct, id)

	r.Fails(r.Adapter.Edit(t.Context(), Address(r.Direct), id, Text("more progress")), chat.Gone)
	assert.NoError(t, r.Adapter.Delete(t.Context(), Address(r.Direct), id))
}

func blocked(t *testing.T, r *Rig) {
	for _, in := range []emulator.Chat{r.Direct, r.Emulator.Group(r.Bot, "team")} {
		r.Emulator.Block(in)
		_, err := r.Adapter.Send(t.Context(), Address(in), Text("hello"))
		r.Fails(err, chat.Refused)
	}
}

// echoingServer stands for a proxy whose error pages quote the request.
func echoingServer(t *testing.T, r *Rig) {
	for _, status := range []int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound, http.StatusBadGateway} {
		for _, page := range []string{"<p>%s</p>", `{"description":%[1]q,"error":%[1]q,"message":%[1]q,"msg":%[1]q,"code":1}`} {
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				w.WriteHeader(status)
				fmt.Fprintf(w, page, req.RequestURI+" "+req.Header.Get("Authorization"))
			}))
			config := r.Config()
			config.APIURL = proxy.URL
			err := r.identify(config)
			proxy.Close()
			require.Error(t, err)
			r.assertNoSecret(err.Error())
		}
	}
}

func redirect(t *testing.T, r *Rig) {
	var followed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.HasPrefix(req.URL.Path, "/elsewhere") {
			followed.Store(true)
			return
		}
		http.Redirect(w, req, "/elsewhere"+req.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	config := r.Config()
	config.APIURL = server.URL

	err := r.identify(config)
	require.Error(t, err)
	r.assertNoSecret(err.Error())
	assert.False(t, followed.Load())
}
