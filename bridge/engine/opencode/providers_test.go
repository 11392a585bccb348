package opencode_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

func TestSpeaksBothOfOpenAIsAPIs(t *testing.T) {
	for path, chatCompletions := range map[string]bool{"/v1/responses": false, "/v1/chat/completions": true} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			patch := "*** Begin Patch\n*** Add File: docs/new.txt\n+words\n*** End Patch"
			rig := enginetest.NewRig(t, subject, enginetest.Script("go", model.Use("apply_patch", text{"patchText": patch})))
			var called atomic.Value
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				called.Store(r.URL.Path)
				rig.Model.ServeHTTP(w, r)
			}))
			t.Cleanup(api.Close)
			rig.Config.Provider = &wire.ProviderEndpoint{Type: "openai", Url: api.URL, ChatCompletions: chatCompletions}
			rig.Config.Reasoning = "high"

			turn := rig.Ask(rig.Open(), "go", enginetest.Allow)

			assert.Equal(t, path, called.Load())
			assert.Equal(t, "high", rig.LastRequest().Effort)
			assert.Equal(t, "Done.", turn.Completed.GetAnswer())
			assert.EqualValues(t, 2*model.InputTokens, turn.Completed.GetUsage().GetInputTokens())
			require.Len(t, turn.Approvals(), 1)
			assert.Equal(t, wire.Approval_EFFECT_EDIT, turn.Approvals()[0].GetEffect())
			assert.Equal(t, "docs/new.txt", turn.Actions()[0].GetTitle())
			written, err := os.ReadFile(filepath.Join(rig.Config.Dir, "docs/new.txt"))
			require.NoError(t, err)
			assert.Equal(t, "words\n", string(written))
		})
	}
}

func TestRefusesAProviderThatItCannotUse(t *testing.T) {
	for cause, provider := range map[string]*wire.ProviderEndpoint{
		"anthropic or openai": nil,
		"subscription":        {Type: "anthropic", Subscription: true},
	} {
		rig := enginetest.NewRig(t, subject, model.Demo)
		rig.Config.Provider = provider

		turn := rig.Begin(rig.Open(), "hi", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)

		assert.Contains(t, turn.Completed.GetError(), cause)
	}
}
