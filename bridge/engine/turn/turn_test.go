package turn_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

func TestActionsAreSentOnChangeAndAllEnd(t *testing.T) {
	host := &enginetest.Host{}
	progress := turn.NewProgress(host)

	progress.Begin("a", wire.Action_KIND_TOOL, "bash")
	progress.Begin("a", wire.Action_KIND_TOOL, "bash")
	progress.Begin("a", wire.Action_KIND_COMMAND, strings.Repeat("界", 5000))
	progress.End("unknown", wire.Action_STATE_DONE)
	progress.Finish()

	assert.Len(t, host.Events(), 3)
	require.Len(t, host.Actions(), 1)
	assert.Equal(t, strings.Repeat("界", 199)+"…", host.Actions()[0].GetTitle())
	assert.Equal(t, wire.Action_STATE_FAILED, host.Actions()[0].GetState())
}

func TestPassagesAreSetApart(t *testing.T) {
	host := &enginetest.Host{}
	answer := &turn.NewProgress(host).Answer

	answer.Extend("One.")
	answer.End()
	answer.End()
	answer.Commit("Two.")
	answer.Extend("Thr")

	assert.Equal(t, "One.\n\nTwo.", answer.Committed())
	assert.Equal(t, "One.\n\nTwo.\n\nThr", answer.WithDraft())
	assert.Equal(t, answer.WithDraft(), host.Streamed())
}

func TestRequestsAreWithdrawnOneByOneOrAll(t *testing.T) {
	var requests turn.Requests
	withdrawn := make(chan string, 2)
	for _, id := range []string{"a", "b"} {
		requests.Go(t.Context(), id, func(ctx context.Context) {
			<-ctx.Done()
			withdrawn <- id
		})
	}

	requests.Withdraw("b")
	assert.Equal(t, "b", <-withdrawn)
	requests.Close()
	assert.Len(t, withdrawn, 1)
}

func TestAPictureThatCannotBeSentGivesItsCause(t *testing.T) {
	dir := t.TempDir()
	enginetest.WriteFile(t, dir+"/huge", "")
	require.NoError(t, os.Truncate(dir+"/huge", 1<<32))
	require.NoError(t, syscall.Mkfifo(dir+"/fifo", 0o600))
	require.NoError(t, os.Symlink("huge", dir+"/link"))

	for name, cause := range map[string]string{
		"huge": "larger than 22 MiB", "fifo": "not a regular file", "link": "symbolic links", "missing": "no such file",
	} {
		_, err := turn.Images(engine.Prompt{Files: []engine.File{{Path: filepath.Join(dir, name), MediaType: "image/png"}}})
		assert.ErrorContains(t, err, cause)
	}
}
