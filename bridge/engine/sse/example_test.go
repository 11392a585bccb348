package sse_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/engine/sse"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

// exampleCommand is the sample Bridge's command, with the sample's directory in place of its volume.
func exampleCommand(t *testing.T) []string {
	dir, err := filepath.Abs("../../../config/samples/sse-echo")
	require.NoError(t, err)
	manifest, err := os.ReadFile(filepath.Join(dir, "bridge.yaml"))
	require.NoError(t, err)
	var bridge struct {
		Spec struct {
			Engines []struct{ Command []string }
			Agent   struct {
				Pod struct {
					Mounts []struct {
						Path string `yaml:"mountPath"`
					} `yaml:"volumeMounts"`
				}
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(manifest, &bridge))
	command := bridge.Spec.Engines[0].Command
	for i, word := range command {
		command[i] = strings.Replace(word, bridge.Spec.Agent.Pod.Mounts[0].Path, dir, 1)
	}
	return command
}

func TestTheEchoExample(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, enginetest.Subject{New: sse.New, Program: "node"}, model.Demo)
	rig.Config.Provider = nil
	rig.Config.Declared = &wire.Declared{Protocol: "sse", Command: exampleCommand(t), Url: freeURL()}
	first := rig.Open()

	one := rig.Ask(first, "héllo", enginetest.Allow)

	require.Regexp(t, `^Turn 1 of session \S{36}\. You said: héllo\n\nHÉLLO$`, one.Completed.GetAnswer())
	assert.Equal(t, "Shout", one.Approvals()[0].GetTool())
	assert.Equal(t, wire.Action_STATE_DONE, one.Actions()[0].GetState())

	two := rig.Begin(first, "wait", enginetest.Undecided)
	enginetest.Await(t, "the request", func() bool { return len(two.Approvals()) == 1 })
	assert.Len(t, rig.Pids(), 1, "the program lives across turns")
	two.Stop()
	three := rig.Ask(rig.Reopen(first, two.Wait(stopped)), "again", enginetest.Deny)

	session := strings.Fields(one.Completed.GetAnswer())[4]
	assert.Equal(t, "Turn 3 of session "+session+" You said: again\n\nPermission was denied.", three.Completed.GetAnswer())
	assert.Equal(t, wire.Action_STATE_DENIED, three.Actions()[0].GetState())
}

func TestAProgramIsNamedByItsPathAndGetsItsEnvironmentOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	program := filepath.Join(t.TempDir(), "server")
	enginetest.WriteFile(t, program, "#!/bin/sh\necho \"$GREETING in $PWD for $HOME\" >&2\nexit 1\n")
	rig.Config.Declared.Command, rig.Config.Declared.Env = []string{program}, []string{"GREETING=hello"}

	assert.ErrorContains(t, rig.Open().Prepare(t.Context()), "hello in / for "+rig.Config.Home)
}
