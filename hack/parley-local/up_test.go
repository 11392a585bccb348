package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	patience = 2 * time.Minute
	tick     = 50 * time.Millisecond
)

// writerJob leaves a file on a claim and stays.
const writerJob = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: work}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: writer}
spec:
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: work, persistentVolumeClaim: {claimName: work}}]
      containers:
        - name: writer
          image: parley-agent:dev
          command: [sh, -c, "touch kept; exec sleep 600"]
          workingDir: /work
          volumeMounts: [{name: work, mountPath: /work}]
`

// upIn returns the command of the program that `make build` made, with dir relative to root.
func upIn(t *testing.T, root, dir string) *exec.Cmd {
	program, err := filepath.Abs("../../bin/parley-local")
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, "up", "--dir", dir)
	cmd.Dir = root
	return cmd
}

func awaitReady(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "ready\n", line)
	return cmd
}

// parents maps each living process to its parent.
func parents(t *testing.T) map[int]int {
	table, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "state=").Output()
	require.NoError(t, err)
	parents := map[int]int{}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); !strings.HasPrefix(fields[2], "Z") {
			pid, _ := strconv.Atoi(fields[0])
			parents[pid], _ = strconv.Atoi(fields[1])
		}
	}
	return parents
}

// end signals the cluster and waits until its children, of which it has count, are gone as well.
func end(t *testing.T, cmd *exec.Cmd, signal syscall.Signal, count int) error {
	var children []int
	for pid, parent := range parents(t) {
		if parent == cmd.Process.Pid {
			children = append(children, pid)
		}
	}
	require.Len(t, children, count)
	require.NoError(t, cmd.Process.Signal(signal))
	err := cmd.Wait()
	for _, child := range children {
		require.Eventually(t, func() bool { _, lives := parents(t)[child]; return !lives }, patience, tick)
	}
	return err
}

func TestUp(t *testing.T) {
	root, relative := t.TempDir(), filepath.Join("it's a $cluster", strings.Repeat("deep/", 30))
	dir := filepath.Join(root, relative)
	kubectl := func(input string, args ...string) {
		cmd := exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), args...)
		cmd.Env = []string{"HOME=" + root, "KUBECONFIG=" + filepath.Join(dir, "kubeconfig")}
		cmd.Stdin = strings.NewReader(input)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	managerPID := func() int {
		content, _ := os.ReadFile(filepath.Join(dir, "manager.pid"))
		pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
		return pid
	}
	kept := filepath.Join(dir, "claims", "default", "work", "kept")

	first := awaitReady(t, upIn(t, root, relative))
	kubectl("", "get", "bridges,channelbindings,conversations,turns")
	kubectl(writerJob, "apply", "-f", "-")
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.FileExists(t, kept) }, patience, tick)
	kubectl("", "wait", "--for=condition=Ready", "--timeout=2m", "pod", "--all")

	output, err := upIn(t, root, relative).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "already running")

	killed := managerPID()
	require.Positive(t, killed)
	require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))
	require.Eventually(t, func() bool {
		return managerPID() != killed && parents(t)[managerPID()] == first.Process.Pid
	}, patience, tick, "the manager is restarted")

	// The watchdog, etcd, the API server, the manager and the container.
	require.Error(t, end(t, first, syscall.SIGKILL, 5))

	second := awaitReady(t, upIn(t, root, relative))
	kubectl("", "wait", "--for=condition=Failed", "--timeout=2m", "job/writer")
	assert.FileExists(t, kept)
	require.NoError(t, end(t, second, syscall.SIGINT, 4))
	assert.NoFileExists(t, filepath.Join(dir, "manager.pid"))
}
