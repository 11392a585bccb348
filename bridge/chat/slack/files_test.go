package slack_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/hack/emulator"
)

func TestADownloadWithoutItsScopeIsRefused(t *testing.T) {
	r, server := newRig(t)
	r.Listen()
	file := r.Attach(chattest.Photo()[0])
	server.Withhold(r.Bot, "files:read")

	assert.Equal(t, "the token lacks the scope files:read", r.Withheld(file.Ref))
}

func TestTheSignInPageIsNotTheFile(t *testing.T) {
	r, server := newRig(t)
	r.Listen()
	file := r.Attach(emulator.Attachment{Name: "page.html", Data: []byte("<html>")})
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.HasPrefix(req.URL.Path, "/files-pri/") {
			req.Header.Del("Authorization")
		}
		server.ServeHTTP(w, req)
	}))
	defer r.Server.Close()
	r.Restart()

	assert.Contains(t, r.Withheld(file.Ref), "sign-in page")
}

func TestAFileInASharedChannelIsKnownByItsIDAlone(t *testing.T) {
	r, server := newRig(t)
	group := server.Group(r.Bot, "partners")
	server.Share(group)
	r.Listen()
	server.Say(group, r.User, emulator.Post{Files: chattest.Photo()})

	got, err := r.Download(r.Received(1)[0].Files[0].Ref)
	require.NoError(t, err)
	assert.Equal(t, chattest.Photo()[0].Data, got)
}

func TestALinkThatSlackMadeAFileOfStaysText(t *testing.T) {
	r, server := newRig(t)
	r.Listen()
	server.Push(r.Bot, "events_api", fmt.Sprintf(`{"type":"event_callback","event":{"type":"message","channel":%q,"user":%q,"ts":"1700000000.000001",`+
		`"text":"see <https://example.com/doc>","files":[{"id":"F1","is_external":true,"url_private":"https://example.com/doc"}]}}`, r.Direct.ID, r.User.ID))

	got := r.Received(1)[0]
	assert.Equal(t, "see https://example.com/doc", got.Text)
	assert.Empty(t, got.Files)
	assert.Empty(t, got.Unsupported)
}
