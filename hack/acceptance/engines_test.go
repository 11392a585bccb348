package acceptance

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/hack/scene"
)

func program(command, env []string) v1alpha1.Program {
	p := v1alpha1.Program{Command: command}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		p.Env = append(p.Env, v1alpha1.Variable{Name: name, Value: value})
	}
	return p
}

func TestBridgesChoicesReachTheEngine(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes")
	server := enginetest.StdioNotes(t, notes)
	s := start(t, scene.Options{
		Script: calling(1, "mcp__"+enginetest.MCPServer+"__"+enginetest.MCPTool, `{"text":"plums"}`),
		Spec: func(b *v1alpha1.BridgeSpec) {
			b.Providers[0].Auth, b.Agent.Reasoning = "subscription", "low"
			b.Agent.MCPServers = []v1alpha1.MCPServer{{Name: enginetest.MCPServer, Program: program(server.GetCommand(), server.GetEnv())}}
		},
	})

	s.Direct.Say("go")
	request := s.Direct.AwaitButton("Allow", "plums")
	assert.NoFileExists(t, notes)
	s.Direct.Press(request, "Allow")
	s.Direct.Await("Finished.")

	noted, err := os.ReadFile(notes)
	require.NoError(t, err)
	assert.Equal(t, "plums", string(noted))
	assert.Equal(t, "low", s.Asked()[0].Effort)
	assert.Equal(t, scene.ModelKey, s.Asked()[0].Key)
}

func TestDeclaredSSEEngineNeedsNoProvider(t *testing.T) {
	sample, err := filepath.Abs("../../config/samples/sse-echo/echo.mjs")
	require.NoError(t, err)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := start(t, scene.Options{Spec: func(b *v1alpha1.BridgeSpec) {
		b.Providers, b.Agent.Engine = nil, "echo"
		b.Engines = []v1alpha1.DeclaredEngine{{
			Name: "echo", Protocol: "sse", Program: program([]string{"node", sample}, nil), URL: v1alpha1.URL("http://" + free.Addr().String() + "/chat"),
		}}
	}})
	require.NoError(t, free.Close())

	s.Direct.Say("plums")
	s.Direct.Press(s.Direct.AwaitButton("Allow for session", "plums"), "Allow for session")
	line := s.Direct.Await("PLUMS").Code[0]
	s.Direct.Ask("/new", "New session")
	s.Direct.Say("pears\n" + line)
	s.Direct.Press(s.Direct.AwaitButton("Deny", "pears"), "Deny")

	assert.Contains(t, s.Direct.Await("You said: pears").Text, "Turn 2")
	assert.Regexp(t, `^echo --resume \S+$`, line)
}

func TestDeclaredACPEngineAsksAndAnswers(t *testing.T) {
	const settings = `{
		"model": "anthropic/claude-sonnet-5", "enabled_providers": ["anthropic"], "permission": {"*": "ask"},
		"provider": {"anthropic": {"options": {"baseURL": "{env:ANTHROPIC_BASE_URL}/v1"}}},
		"agent": {"title": {"disable": true}}, "snapshot": false}`
	t.Parallel()
	s := stage.Prepare(t, scene.Options{})
	// Whatever it would download goes to a proxy that has nothing.
	offline := string(s.Serve(http.NotFoundHandler()))
	s.Bridge.Spec.Agent.Engine = "own"
	s.Bridge.Spec.Engines = []v1alpha1.DeclaredEngine{{
		Name: "own", Protocol: "acp", ProviderType: v1alpha1.ProviderAnthropic,
		Program: program([]string{"opencode", "acp"}, []string{
			"OPENCODE_CONFIG_CONTENT=" + settings, "OPENCODE_SERVER_PASSWORD=made-up", "npm_config_offline=true",
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"HTTP_PROXY=" + offline, "HTTPS_PROXY=" + offline,
		}),
	}}
	s.Apply()

	s.Direct.Say("run: touch made")
	request := s.Direct.AwaitButton("Allow", "touch made")
	assert.NoFileExists(t, workFile(s, "made"))
	s.Direct.Press(request, "Allow")

	s.Direct.Await("own --resume ")
	assert.FileExists(t, workFile(s, "made"))
}
