package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDemoPlaysAConversationWithoutATerminal(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "../../bin/parley-local", "demo").CombinedOutput()

	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `(?s)a word at a time.*\[ Allow \].*The command printed.*You said.*kubectl get channelbindings.*telegram +you +claude`, string(output))
}

func TestDemoNamesAnUnknownPlatform(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "../../bin/parley-local", "demo", "--platform", "irc").CombinedOutput()

	require.Error(t, err)
	assert.Contains(t, string(output), `no platform "irc"`)
}
