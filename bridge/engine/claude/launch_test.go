package claude_test

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

func TestASubscriptionMakesRequestsForAToken(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, enginetest.Script("fail", model.Fail{Status: http.StatusUnauthorized, Message: "expired"}))
	broker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/messages", r.URL.Path)
		assert.Empty(t, r.Header.Get("x-api-key"))
		assert.Regexp(t, "^Bearer .", r.Header.Get("Authorization"))
		assert.Contains(t, r.Header.Get("anthropic-beta"), "oauth-2025-04-20")
		rig.Model.ServeHTTP(w, r)
	}))
	t.Cleanup(broker.Close)
	rig.Config.Provider.Url, rig.Config.Provider.Subscription = broker.URL, true
	rig.Config.Env = append(rig.Config.Env, "ANTHROPIC_API_KEY=from-the-pod")
	opened := rig.Open()

	require.NoError(t, opened.Prepare(t.Context()))
	assert.Contains(t, rig.Begin(opened, "fail", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED).Completed.GetError(), "401")
	assert.Equal(t, model.Greeting, rig.Ask(opened, "hi", enginetest.Deny).Completed.GetAnswer())
}

func TestABrokenMCPServerIsNamedAndTheTurnGoesOn(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	path := filepath.Join(rig.Config.Dir, "given")
	rig.Config.MCPServers = []*wire.McpServer{
		{Name: "broken", Command: []string{"sh", "-c", `printf %s "$0 $GIVEN" > "$1"`, "${HOME}", path}, Env: []string{"GIVEN=a=${HOME}"}},
	}

	turn := rig.Ask(rig.Open(), "hi", enginetest.Deny)

	assert.Contains(t, enginetest.Only(turn.Host, (*wire.Event).GetNotice)[0].GetText(), "broken")
	given, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "${HOME} a=${HOME}", string(given))
}

func TestPicturesThatTheAPIWouldRefuseDoNotSpoilTheSession(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	noise := image.NewNRGBA(image.Rect(0, 0, 1300, 1300))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var large bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&large, noise))
	var prompt engine.Prompt
	for name, content := range (fields{"large": large.String(), "broken": "no picture"}) {
		path := filepath.Join(rig.Config.Dir, name)
		enginetest.WriteFile(t, path, content)
		prompt.Files = append(prompt.Files, engine.File{Path: path, MediaType: "image/png"})
	}
	prompt.Text = "look"

	rig.Start(rig.Open(), prompt, &enginetest.Host{}).Wait(wire.Completed_OUTCOME_ANSWERED)

	request := rig.LastRequest()
	require.Len(t, request.Images, 1)
	assert.Less(t, len(request.Images[0].Data), 5<<20*3/4, "the API's limit, in base64")
}
