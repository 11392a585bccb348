package local_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/hack/local"
)

// binDir is where `make build` puts the programs.
const binDir = "../../bin"

func TestManagerCanBeKilledAndHeldDown(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cluster, err := local.Start(t.Context(), local.Options{Dir: dir, BinDir: binDir})
	require.NoError(t, err)
	defer func() { assert.NoError(t, cluster.Stop()) }()
	pidFile := filepath.Join(dir, "manager.pid")
	pid := func() int {
		content, err := os.ReadFile(pidFile)
		require.NoError(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
		require.NoError(t, err)
		return pid
	}

	first := pid()
	require.NoError(t, cluster.KillManager(t.Context()))
	assert.ErrorIs(t, syscall.Kill(first, 0), syscall.ESRCH)

	second := pid()
	require.NoError(t, cluster.StopManager(syscall.SIGTERM))
	assert.ErrorIs(t, syscall.Kill(second, 0), syscall.ESRCH)
	assert.NoFileExists(t, pidFile)

	require.NoError(t, cluster.StartManager(t.Context()))
	third := pid()
	assert.NoError(t, syscall.Kill(third, 0))
	log, err := os.ReadFile(cluster.ManagerLog())
	require.NoError(t, err)
	assert.NotContains(t, string(log), "forbidden", "the shipped RBAC is enough")

	require.NoError(t, cluster.Stop())
	assert.ErrorIs(t, syscall.Kill(third, 0), syscall.ESRCH)
}

func TestBrokenManagerIsReportedWithItsLog(t *testing.T) {
	t.Parallel()
	programs := t.TempDir()
	for _, name := range []string{"parley", "parley-runner"} {
		require.NoError(t, os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\necho bad setting >&2; exit 1\n"), 0o700))
	}
	_, err := local.Start(t.Context(), local.Options{Dir: t.TempDir(), BinDir: programs})
	assert.ErrorContains(t, err, "keeps exiting")
	assert.ErrorContains(t, err, "bad setting")
}

func TestMissingProgramsAreNamed(t *testing.T) {
	_, err := local.Start(t.Context(), local.Options{Dir: t.TempDir(), BinDir: t.TempDir()})
	assert.ErrorContains(t, err, "make build")

	t.Setenv("KUBEBUILDER_ASSETS", t.TempDir())
	_, err = local.Start(t.Context(), local.Options{Dir: t.TempDir(), BinDir: binDir})
	assert.ErrorContains(t, err, "KUBEBUILDER_ASSETS")
}
