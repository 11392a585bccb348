package process

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	patience = time.Minute
	tick     = 10 * time.Millisecond
)

// startParent runs a script that prints the id of a descendant, and returns both.
func startParent(t *testing.T, s *Supervisor, script string) (parent *Process, descendant string) {
	log := filepath.Join(t.TempDir(), "log")
	parent, err := s.Start(exec.Command("sh", "-c", script), log)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return strings.HasSuffix(LogTail(log), "\n") }, patience, tick)
	descendant = strings.TrimSpace(LogTail(log))
	require.True(t, runs(descendant))
	return parent, descendant
}

func runs(pid string) bool {
	state, _ := exec.Command("ps", "-o", "state=", "-p", pid).Output()
	return len(state) > 0 && state[0] != 'Z'
}

func TestDescendantsEndWithTheProcess(t *testing.T) {
	scripts := map[string]string{"in its group": `sleep 600 & echo $!; wait`}
	if runtime.GOOS == "linux" {
		scripts["in another session"] = `(setsid sh -c 'echo $$; exec sleep 600' & wait) & wait`
	}
	s, err := NewSupervisor(t.TempDir())
	require.NoError(t, err)
	defer s.Close()
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			parent, descendant := startParent(t, s, script)
			parent.Stop(syscall.SIGKILL, patience)
			assert.Equal(t, 137, parent.ExitCode())
			assert.Eventually(t, func() bool { return !runs(descendant) }, patience, tick)
		})
	}
}

func TestWatchdogEndsWhatIsLeft(t *testing.T) {
	s, err := NewSupervisor(t.TempDir())
	require.NoError(t, err)
	parent, descendant := startParent(t, s, `trap '' TERM; sleep 600 & echo $!; wait`)

	require.NoError(t, s.Close())
	assert.Equal(t, 137, parent.ExitCode())
	assert.Eventually(t, func() bool { return !runs(descendant) }, patience, tick)
	assert.NoDirExists(t, s.Scratch())
}
