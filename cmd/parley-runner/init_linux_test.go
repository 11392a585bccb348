package main

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/wire"
)

// children lists a process's children, zombies included.
func children(parent int) (pids []int) {
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil && stat.PPID == parent {
			pids = append(pids, stat.PID)
		}
	}
	return pids
}

func (p *pod) pid(file string) int {
	pid, err := strconv.Atoi(p.await(file))
	require.NoError(p.t, err)
	return pid
}

func gone(pid int) bool {
	_, err := procfs.NewProc(pid)
	return err != nil
}

func TestOrphansAreAdoptedAndReaped(t *testing.T) {
	p, c := startPod(t)
	supervisor := p.runner.cmd.Process.Pid
	c.allow("for i in $(seq 100); do (setsid sleep 999 >/dev/null 2>&1 & echo $! >> pids); done; exit 7")
	assert.Contains(t, c.answered().GetAnswer(), "7", "the command's own exit status is intact")

	orphans := strings.Fields(p.await("pids"))
	require.Len(t, orphans, 100)
	adopted := children(supervisor)
	for _, orphan := range orphans {
		pid, err := strconv.Atoi(orphan)
		require.NoError(t, err)
		require.Contains(t, adopted, pid)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	require.Eventually(t, func() bool { return len(children(supervisor)) == 1 }, patience, 10*time.Millisecond)
}

const daemon = "(setsid sleep 999 >/dev/null 2>&1 & echo $! > daemon); sleep 999"

func TestStopLeavesNoDescendant(t *testing.T) {
	p, c := startPod(t)
	c.allow(daemon)
	pid := p.pid("daemon")
	c.send(&wire.Order{Kind: &wire.Order_Stop{Stop: &wire.Stop{Run: "1"}}})
	assert.Equal(t, wire.Completed_OUTCOME_STOPPED, until(c, (*wire.Event).GetCompleted).GetOutcome())
	require.Eventually(t, func() bool { return gone(pid) }, patience, 10*time.Millisecond)
}

func TestNothingOutlivesAKilledRunner(t *testing.T) {
	p, c := startPod(t)
	runner := children(p.runner.cmd.Process.Pid)[0]
	c.allow(daemon)
	descendants := append(children(runner), p.pid("daemon"))

	require.NoError(t, syscall.Kill(runner, syscall.SIGKILL))
	assert.Equal(t, 137, p.runner.wait())
	assert.Zero(t, p.broker.wait())
	for _, pid := range descendants {
		assert.True(t, gone(pid))
	}
}
